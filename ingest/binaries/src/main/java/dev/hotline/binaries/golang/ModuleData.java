package dev.hotline.binaries.golang;

import dev.hotline.binaries.elf.DynamicTable;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.Segment;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runtime's record of where its table and its code lie. No symbol or section name of a stripped or externally
 * linked file leads to it, so it is found by its shape.
 *
 * <pre>
 *  word 0    1        2           3           22     about 40
 *  +--------+--------+-----------+-----------+------+----------+
 *  | header | names  | nameBytes | nameBytes | text | funcData |
 *  +--------+--------+-----------+-----------+------+----------+
 * </pre>
 *
 * @param textAddress what the table's addresses count from. With cgo it is not the start of {@code .text}.
 * @param funcDataCandidates the words that may be the address of {@code go:func.*}, whose place varies by release
 */
record ModuleData(long headerAddress, long textAddress, List<Long> funcDataCandidates) {
    private static final int TEXT_WORD = 22;
    private static final int FIRST_CANDIDATE_WORD = 38;
    private static final int WORDS = 48;
    private static final int MAX_HEADER_BYTES = 4096;

    static @Nullable ModuleData find(ElfFile file) {
        for (Segment segment : file.segments()) {
            if (!segment.isWritable()) continue;
            long start = (segment.address() + 7) & -8;
            long[] words = relocatedWords(file, start);
            for (int at = 0; at + WORDS <= words.length; at++) {
                long namesOffset = words[at + 1] - words[at];
                if (namesOffset <= 0 || namesOffset > MAX_HEADER_BYTES || words[at + 2] != words[at + 3]) continue;
                if (!FunctionTable.startsWithMagic(file.loaded(words[at], Long.BYTES))) continue;
                return new ModuleData(
                        words[at],
                        words[at + TEXT_WORD],
                        Arrays.stream(words, at + FIRST_CANDIDATE_WORD, at + WORDS)
                                .boxed()
                                .toList());
            }
        }
        return null;
    }

    /** In a PIE, some linkers leave a pointer's value to its relocation alone. */
    private static long[] relocatedWords(ElfFile file, long address) {
        LongBuffer stored = file.loadedFrom(address)
                .asByteBuffer()
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer();
        long[] words = new long[stored.remaining()];
        stored.get(words);
        new DynamicTable(file).forEachRelocation(relocation -> {
            long index = (relocation.address() - address) >> 3;
            if (relocation.isRelative() && index >= 0 && index < words.length) words[(int) index] = relocation.addend();
        });
        return words;
    }
}
