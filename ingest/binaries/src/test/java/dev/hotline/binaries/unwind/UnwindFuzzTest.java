package dev.hotline.binaries.unwind;

import static dev.hotline.testkit.Fuzzing.check;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.ElfFiles;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** A damaged table costs only the stacks that pass through it. */
class UnwindFuzzTest {
    private static final int TABLE_AT = 176;
    private static final long SP = 0x7000;

    /** A file with no sections, a function at 0x10 that pushes rbp and then uses an expression, and a root at 0x20. */
    static Stream<byte[]> unwindTable() {
        Bytes file =
                new Bytes().u32(0x464C457F, 0x010102, 0, 0).number(2, 2, 62).u32(1);
        file.u64(0, 64, 0).u32(0).number(2, 64, 56, 2, 0, 0, 0);
        file.u32(1, 5).u64(0, 0, 0, 512, 512, 8);
        file.u32(0x6474e550, 4).u64(TABLE_AT, TABLE_AT, TABLE_AT, 8, 8, 4);
        file.number(1, 1, 0x1b, 0xff, 0xff).u32(4);
        int commonAt = file.size();
        byte[] common = HexFormat.of().parseHex("00000000" + "017a5200017810" + "011b" + "0c07089001");
        file.u32(common.length).add(common);
        long start = 0x10;
        for (String instructions : new String[] {"41" + "0e108602" + "0a" + "44" + "0f027710" + "41" + "0b", "0710"}) {
            file.u32(13 + instructions.length() / 2);
            file.u32(file.size() - commonAt);
            file.u32(start - file.size(), 0x10).number(1, 0).add(HexFormat.of().parseHex(instructions));
            start += 0x10;
        }
        return Stream.of(Arrays.copyOf(file.toArray(), 512));
    }

    /** Returns from how many of the first function's addresses the root is reached. */
    private static int walkAll(byte[] input) throws IOException {
        ElfFile file = ElfFiles.of(input);
        UnwindTable table = new UnwindTable(file, file);
        long[] registers = new long[Machine.REGISTER_SLOTS];
        Arrays.fill(registers, SP);
        byte[] stack = new Bytes().u64(0x19, 0x29, 0x29, 0x29).toArray();
        Unwinder unwinder = new Unwinder();
        int wholeCount = 0;
        for (long address = 0x10; address < 0x20; address++) {
            StackCopy copy = new StackCopy(Machine.X86_64, address, registers, 0xFFFF, stack, 0, stack.length);
            if (unwinder.walk(copy, new long[0], 0, false, (at, _) -> table.ruleAt(at)) == Unwinder.End.ROOT)
                wholeCount++;
        }
        return wholeCount;
    }

    @MethodSource
    @FuzzTest
    void unwindTable(byte[] input) throws Throwable {
        check(() -> walkAll(input));
    }

    @Test
    void seedIsRead() throws IOException {
        assertThat(walkAll(unwindTable().findFirst().orElseThrow())).isEqualTo(16);
    }

    @Test
    void tableWithRandomBytesInItIsNoFault() throws Throwable {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            byte[] input = unwindTable().findFirst().orElseThrow();
            for (int left = 1 + random.nextInt(4); left > 0; left--)
                input[random.nextInt(round % 4 == 0 ? 16 : TABLE_AT, TABLE_AT + 90)] = (byte) random.nextInt();
            unwindTable(input);
        }
    }
}
