package dev.hotline.binaries;

import static dev.hotline.testkit.Fuzzing.check;
import static dev.hotline.testkit.Fuzzing.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.ElfFiles;
import dev.hotline.binaries.kernel.Kallsyms;
import dev.hotline.binaries.symbols.Converter;
import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.symbols.AddressLookup;
import dev.hotline.testkit.Bytes;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever table is made of an input, the store must accept. */
class SymbolsFuzzTest {
    private static final String PROGRAM = """
            extern int other(int);
            static inline __attribute__((always_inline)) int inner(int x) { return x > 3 ? other(x) + 1 : x * 7; }
            int outer(int x) { int sum = 0; while (x--) sum += inner(x); return sum; }
            __attribute__((cold)) int rare(int x) { return inner(x) * inner(x + 1); }
            """;

    @TempDir
    Path folder;

    private static void lookUp(NativeTable table) throws BadRecordException {
        AddressLookup lookup = new AddressLookup(table);
        for (int offset = 0; offset < 256; offset += 8)
            lookup.chainAt(table.info().getBaseAddress() + offset);
    }

    private static NativeTable convert(byte[] input) throws IOException {
        ElfFile file = ElfFiles.of(input);
        SymbolFiles files = new SymbolFiles(file, file, null);
        assertThat(files.qualityAtBest()).isNotNegative();
        ElfFiles.readLinks(file);
        var _ = Placement.addressOf(file, 0, 4096);
        return Converter.convert(files, _ -> {});
    }

    static List<byte[]> elf() throws Exception {
        List<byte[]> seeds = new ArrayList<>();
        for (String flags : List.of("-gdwarf-5", "-gdwarf-4", "-gdwarf-5 -gdwarf64 -gz")) {
            Path library = Files.createTempFile("hotline-", ".so");
            try {
                Process compiler = new ProcessBuilder(
                                "sh",
                                "-c",
                                "cc -x c - -O2 -fPIC -shared -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro "
                                        + flags + " -o \"$0\"",
                                library.toString())
                        .start();
                try (var source = compiler.outputWriter()) {
                    source.write(PROGRAM);
                }
                assumeTrue(compiler.waitFor() == 0, "there is no C compiler");
                seeds.add(Files.readAllBytes(library));
            } finally {
                Files.deleteIfExists(library);
            }
        }
        return seeds;
    }

    @MethodSource
    @FuzzTest
    @Live
    void elf(byte[] input) throws Throwable {
        check(() -> lookUp(convert(input)));
    }

    /** Go's least program has a megabyte. This has one segment, with {@code g} inlined into the second half of {@code f}. */
    static Stream<byte[]> goTable() {
        ByteBuffer file = ByteBuffer.allocate(800).order(ByteOrder.LITTLE_ENDIAN);
        Bytes header =
                new Bytes().u32(0x464C457F, 0x010102, 0, 0).number(2, 2, 62).u32(1);
        file.put(0, header.u64(0, 64, 0).u32(0).number(2, 64, 56, 1).toArray());
        file.put(64, new Bytes().u32(1, 7).u64(0, 0, 0, 800, 800, 8).toArray());
        // The runtime's record: the table, its names, the code and the inlined calls.
        file.putLong(120, 512).putLong(128, 584).putLong(120 + 8 * 22, 64).putLong(120 + 8 * 38, 780);
        Bytes table = new Bytes().u32(0xFFFFFFF1L, 0x08010000).u64(1, 1, 0, 72, 80, 84, 89, 107);
        table.text("").text("f").text("g").padded().u32(0).text("a.go");
        table.number(1, 0, 2, 32, 0, 8, 16, 10, 16, 0, 0, 16, 2, 16, 0, 0, 0, 0, 0);
        table.u32(0, 12, 32).u32(0, 1, 0, 0, 0, 1, 4, 3, 0, 2).number(1, 0, 0, 0, 4);
        file.put(512, table.u32(0, 0, 9).u32(-1, -1, -1, 0).toArray());
        return Stream.of(file.put(780, new Bytes().u32(0, 3, 0, 7).toArray()).array());
    }

    @Test
    void goSeedHasItsInlinedCall() throws Exception {
        assertThat(new AddressLookup(convert(goTable().findFirst().orElseThrow())).chainAt(64 + 20))
                .extracting(at -> at.function().name() + ":" + at.line())
                .containsExactly("g:8", "f:3");
    }

    @MethodSource
    @FuzzTest
    void goTable(byte[] input) throws Throwable {
        check(() -> lookUp(convert(input)));
    }

    static Stream<byte[]> kallsyms() {
        return texts("""
                ffffffff81000000 T _text
                ffffffff81000010 T _stext
                ffffffff81000040 t __pfx_inner
                ffffffff81000050 t inner.cold
                ffffffff81000200 T _etext
                ffffffffc0000000 t read\t[ext4]
                ffffffffc0000100 W _ZN1a1bEv\t[other]
                """);
    }

    @MethodSource
    @FuzzTest
    void kallsyms(byte[] input) throws Throwable {
        check(() -> {
            Kallsyms listing = new Kallsyms(Files.write(folder.resolve("kallsyms"), input), _ -> {});
            lookUp(listing.coreTable(null));
            NativeTable module = listing.moduleTable("/lib/ext4.ko", 0xffffffffc0000000L, 0x4000);
            if (module != null) lookUp(module);
        });
    }

    @Test
    @Live
    void elfSeedsHaveTheirInlinedCall() throws Exception {
        for (byte[] seed : elf()) {
            AddressLookup lookup = new AddressLookup(convert(seed));

            assertThat(LongStream.range(0, seed.length)
                            .mapToObj(address -> lookup.chainAt(address).stream()
                                    .map(at -> at.function().name() + ":" + at.line())
                                    .toList()))
                    .contains(List.of("inner:2", "outer:3"));
        }
    }

    @Test
    void kallsymsSeedHasItsKernelAndItsModule() throws Exception {
        List<Object> warnings = new ArrayList<>();
        byte[] seed = kallsyms().findFirst().orElseThrow();
        Kallsyms listing = new Kallsyms(Files.write(folder.resolve("kallsyms"), seed), warnings::add);

        assertThat(nameAt(listing.coreTable(null), 0x58)).startsWith("inner");
        assertThat(nameAt(listing.moduleTable("/lib/ext4.ko", 0xffffffffc0000000L, 0x4000), 8))
                .isEqualTo("read");
        assertThat(warnings).isEmpty();
    }

    private static String nameAt(NativeTable table, long offset) throws BadRecordException {
        return new AddressLookup(table)
                .chainAt(table.info().getBaseAddress() + offset)
                .getFirst()
                .function()
                .name();
    }
}
