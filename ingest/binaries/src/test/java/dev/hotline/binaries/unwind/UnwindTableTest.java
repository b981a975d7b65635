package dev.hotline.binaries.unwind;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real binaries' tables, against binutils and against libgcc's own unwinder. */
@Live
class UnwindTableTest {
    private static final List<String> X86_NAMES =
            List.of("rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15".split(" "));

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder);
    }

    private UnwindTable tableOf(String name) throws Exception {
        ElfFile file = ElfFile.open(shop.file(name));
        return new UnwindTable(file, file);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            X86_64  | cp $(gcc -print-file-name=libc.so.6) a
            X86_64  | clang++ -O2 -fuse-ld=lld tangled.cc -o a
            X86_64  | gcc -O2 -g -gz -fno-asynchronous-unwind-tables beneath.c -o a
            AARCH64 | cp $(aarch64-linux-gnu-gcc -print-file-name=libc.so.6) a
            AARCH64 | aarch64-linux-gnu-g++ -O2 -mbranch-protection=standard tangled.cc -o a
            """)
    void everyRowIsAsReadelfHasIt(Machine machine, String build) throws Exception {
        String listing = shop.run(build + "; readelf --debug-dump=frames-interp,no-follow-links a");
        UnwindTable table = tableOf("a");

        List<String> differences = new ArrayList<>();
        int rowCount = 0;
        for (String entry : listing.split("\n\n", -1)) {
            List<String> lines = entry.strip().lines().toList();
            if (lines.size() < 3 || !lines.getFirst().contains(" FDE ")) continue;
            long endAddress = Long.parseLong(lines.getFirst().replaceFirst(".*\\.\\.", ""), 16);
            List<String> columns = List.of(lines.get(1).strip().split(" +"));
            for (String line : lines.subList(2, lines.size())) {
                List<String> cells = List.of(line.replaceAll(" \\(\\w+\\)", "")
                        .replaceAll("\\bs\\b", "u")
                        .strip()
                        .split(" +"));
                long address = Long.parseLong(cells.getFirst(), 16);
                if (address == endAddress) continue;
                FrameRule rule = table.ruleAt(address);
                List<String> found = columns.stream()
                        .skip(1)
                        .map(column -> cellOf(rule, column, machine))
                        .toList();
                boolean agrees = rule == FrameRule.ROOT
                        ? cells.getLast().equals("u")
                        : IntStream.range(0, found.size())
                                .allMatch(at ->
                                        found.get(at) == null || found.get(at).equals(cells.get(at + 1)));
                if (!agrees) differences.add(line + " is " + found);
                rowCount++;
            }
        }

        assertThat(rowCount).isGreaterThan(20);
        assertThat(differences).isEmpty();
    }

    /** As readelf writes it, or null for a vector register. */
    private static String cellOf(FrameRule rule, String column, Machine machine) {
        List<String> names = machine == Machine.X86_64
                ? X86_NAMES
                : IntStream.range(0, 32)
                        .mapToObj(number -> number == 31 ? "sp" : "x" + number)
                        .toList();
        if (rule.kind != FrameRule.Kind.STATED) return rule.kind.name();
        if (column.equals("CFA"))
            return rule.baseExpression != null
                    ? "exp"
                    : "%s%+d".formatted(names.get(rule.baseRegister), rule.baseOffset);
        int register = column.equals("ra") ? rule.returnRegister : names.indexOf(column);
        if (register < 0) return null;
        return Arrays.stream(rule.saved)
                .filter(saved -> saved.register() == register)
                .map(saved -> switch (saved.place()) {
                    case UNDEFINED -> "u";
                    case AT_OFFSET -> "c%+d".formatted(saved.operand());
                    case IS_OFFSET -> "v%+d".formatted(saved.operand());
                    case IN_REGISTER -> "r" + saved.operand();
                    case AT_EXPRESSION -> "exp";
                    case IS_EXPRESSION -> "vexp";
                })
                .findFirst()
                .orElse("u");
    }

    @Test
    void tableIsFoundWithNoSectionHeaders() throws Exception {
        shop.run("gcc -O2 beneath.c -o whole && llvm-objcopy --strip-sections whole a");

        FrameRule rule = tableOf("a").ruleAt(shop.addressOf("sixty", "whole"));

        assertThat(cellOf(rule, "CFA", Machine.X86_64)).isEqualTo("rsp+8");
    }

    @Test
    void binaryWithNoTableIsNotTrustedToKeepFramePointers() throws Exception {
        shop.run("objcopy -R .eh_frame -R .eh_frame_hdr $(gcc -print-file-name=libm.so.6) a");
        UnwindTable table = tableOf("a");

        assertThat(table.ruleAt(table.binary().section(".text").address() + 50_000))
                .isSameAs(FrameRule.UNKNOWN);
    }

    @Test
    void stubsThatLldDoesNotDescribeAndTheLoadersEntryHaveRules() throws Exception {
        shop.run("clang -O2 -fuse-ld=lld -z lazy beneath.c -o a && cp /lib64/ld-linux-x86-64.so.2 loader");
        UnwindTable table = tableOf("a");
        long firstStub = table.binary().section(".plt").address() + 16;
        UnwindTable loader = tableOf("loader");

        // A stub jumps, pushes its number, and jumps to the entry before all stubs, which pushes once more.
        assertThat(List.of(0, 6, 11, -16, -10))
                .map(offset -> cellOf(table.ruleAt(firstStub + offset), "CFA", Machine.X86_64))
                .containsExactly("rsp+8", "rsp+8", "rsp+16", "rsp+16", "rsp+24");
        assertThat(loader.ruleAt(loader.binary().entryAddress() + 7)).isSameAs(FrameRule.ROOT);
    }

    /** No machine of that kind is needed: under QEMU, the program writes out its own registers, stack and callers. */
    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-O2 -fomit-frame-pointer", "-O0 -mbranch-protection=standard"})
    void stackOfAArch64IsAsLibgccUnwindsIt(String flags) throws Exception {
        shop.run("aarch64-linux-gnu-gcc -static " + flags + " arm-stack.c -o a && qemu-aarch64 -cpu max ./a > dump");
        ByteBuffer dump = ByteBuffer.wrap(Files.readAllBytes(shop.file("dump"))).order(ByteOrder.LITTLE_ENDIAN);
        long[] registers = new long[Machine.REGISTER_SLOTS];
        Arrays.setAll(registers, _ -> dump.getLong());
        long[] callers = new long[(int) dump.getLong()];
        Arrays.setAll(callers, _ -> dump.getLong() - 1);
        StackCopy copy = new StackCopy(
                Machine.AARCH64,
                registers[32],
                registers,
                (1L << 32) - 1,
                dump.array(),
                dump.position(),
                dump.remaining());
        UnwindTable table = tableOf("a");
        Unwinder unwinder = new Unwinder();

        assertThat(unwinder.walk(copy, new long[0], 0, false, (address, _) -> table.ruleAt(address)))
                .isEqualTo(Unwinder.End.ROOT);
        assertThat(Arrays.copyOfRange(unwinder.addresses(), 1, unwinder.depth()))
                .hasSizeGreaterThan(8)
                .containsExactly(Arrays.copyOfRange(callers, 1, callers.length));
    }
}
