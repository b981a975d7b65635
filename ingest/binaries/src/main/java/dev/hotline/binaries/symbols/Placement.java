package dev.hotline.binaries.symbols;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.Segment;
import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.MainSegment;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Works out the ELF address at which a mapping starts, from the segments of the binary that ran. */
public final class Placement {
    private static final long MAX_PAGE_BYTES = Limits.PAGE_SIZES.getLast();

    private Placement() {}

    /**
     * Empty if the binary has no code at that place, or is only a debug file. Where the mapping lies says nothing even
     * for a fixed-address binary: V8 maps a part of node a second time.
     */
    public static OptionalLong addressOf(ElfFile binary, long fileOffset, long sizeBytes) {
        if (!binary.hasCode()) return OptionalLong.empty();
        // With lld, a page of the file can belong to two segments, at two addresses.
        Optional<Segment> mapped = binary.segments().stream()
                .filter(segment -> segment.isCode() && overlapBytes(segment, fileOffset, sizeBytes) > 0)
                .max(Comparator.comparing((Segment segment) -> isExactly(segment, fileOffset, sizeBytes))
                        // The loader maps all of a file at once with its first segment's permissions.
                        .thenComparing(segment -> fileOffset == 0 && segment.fileOffset() == 0)
                        .thenComparingLong(segment -> overlapBytes(segment, fileOffset, sizeBytes)));
        return mapped.isEmpty() ? OptionalLong.empty() : OptionalLong.of(startOf(mapped.get(), fileOffset));
    }

    private static long startOf(Segment segment, long fileOffset) {
        return segment.address() - segment.fileOffset() + fileOffset;
    }

    private static long overlapBytes(Segment segment, long fileOffset, long sizeBytes) {
        return Math.min(segment.fileOffset() + segment.fileBytes(), fileOffset + sizeBytes)
                - Math.max(segment.fileOffset(), fileOffset);
    }

    private static boolean isExactly(Segment segment, long fileOffset, long sizeBytes) {
        return Limits.PAGE_SIZES.stream()
                .anyMatch(pageBytes -> (segment.fileOffset() & -pageBytes) == fileOffset
                        && ((segment.fileOffset() + segment.fileBytes() + pageBytes - 1) & -pageBytes)
                                == fileOffset + sizeBytes);
    }

    /** Null unless one executable segment is so much the largest that no other's mapping could have its size. */
    static @Nullable MainSegment mainSegmentOf(ElfFile file) {
        List<Segment> code = file.segments().stream()
                .filter(Segment::isCode)
                .sorted(Comparator.comparingLong(segment -> -segment.memoryBytes()))
                .toList();
        if (code.isEmpty()) return null;
        Segment main = code.getFirst();
        if (code.size() > 1 && code.get(1).memoryBytes() + 2 * MAX_PAGE_BYTES > main.memoryBytes()) return null;
        return MainSegment.newBuilder()
                .setAddress(main.address())
                .setSizeBytes(main.memoryBytes())
                .setIsFirst(main.equals(file.segments().stream()
                        .filter(Segment::isLoaded)
                        .findFirst()
                        .orElseThrow()))
                .build();
    }
}
