package dev.hotline.binaries.nativetable;

import dev.hotline.files.bytes.DamagedException;
import java.util.List;

/** Where a binary has code. Its table counts offsets from the lowest such address. */
public final class CodeRanges {
    public static final int NOT_CODE = -1;

    public record Range(long address, long sizeBytes) {}

    private final long baseAddress;
    private final Steps ends;

    public CodeRanges(List<Range> ranges) {
        baseAddress =
                ranges.stream().map(Range::address).min(Long::compareUnsigned).orElse(0L);
        Spans spans = new Spans();
        for (Range range : ranges) {
            long start = range.address - baseAddress;
            if (start < 0 || range.sizeBytes < 0 || range.sizeBytes >= Integer.MAX_VALUE - start) {
                throw new DamagedException("its code spans over 2 GiB, which is the limit");
            }
            spans.add((int) start, (int) (start + range.sizeBytes), (int) (start + range.sizeBytes));
        }
        ends = spans.flatten();
    }

    public long baseAddress() {
        return baseAddress;
    }

    /** {@link #NOT_CODE} for an address in no range, such as those that a linker gives to code that it dropped. */
    public int offsetOf(long address) {
        long offset = address - baseAddress;
        return offset >= 0 && offset < Integer.MAX_VALUE && ends.valueAt((int) offset) != Steps.NONE
                ? (int) offset
                : NOT_CODE;
    }

    /** The offset of an address that ends a range. */
    public int endOffsetOf(long address) {
        return Math.clamp(address - baseAddress, 0, Integer.MAX_VALUE - 1);
    }

    /** Where the range that holds this offset ends. */
    int endOfRangeAt(int offset) {
        return ends.valueAt(offset);
    }
}
