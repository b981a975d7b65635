package dev.hotline.protocol.table;

import com.google.protobuf.ByteString;
import dev.hotline.model.FileMapping;
import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.MainSegment;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A binary's table: a serialized {@code CodeTable} in which position 0 marks a gap. */
public record NativeTable(NativeTableInfo info, ByteString wireTable) {
    /** Fills in the name and the size. */
    public static NativeTable of(NativeTableInfo.Builder info, ByteString wireTable) {
        TableName name = TableName.of(wireTable);
        info.setNameHigh(name.high()).setNameLow(name.low()).setSizeBytes(wireTable.size());
        return new NativeTable(info.build(), wireTable);
    }

    public static TableName nameOf(NativeTableInfo info) {
        return new TableName(info.getNameHigh(), info.getNameLow());
    }

    /**
     * The ELF address at which a mapping starts, worked out with no file offsets, which a debug file has lost. Only a
     * mapping of the whole main segment has exactly that segment's size in pages.
     */
    public static OptionalLong addressOfMapping(MainSegment main, long fileOffset, long sizeBytes) {
        if (main.getSizeBytes() == 0) return OptionalLong.empty();
        // The loader maps all of a file at once with its first segment's permissions.
        if (main.getIsFirst()) return fileOffset == 0 ? OptionalLong.of(main.getAddress()) : OptionalLong.empty();
        return Limits.PAGE_SIZES.stream()
                .filter(pageBytes -> sizeBytes
                        == ((main.getAddress() + main.getSizeBytes() + pageBytes - 1) & -pageBytes)
                                - (main.getAddress() & -pageBytes))
                .mapToLong(pageBytes -> main.getAddress() & -pageBytes)
                .findFirst();
    }

    /**
     * What turns a frame's module offset into an offset in this table, or empty if the mapping cannot be placed.
     *
     * @param mapping null if module offsets are ELF addresses
     */
    public static OptionalLong shiftOf(NativeTableInfo table, @Nullable FileMapping mapping) {
        long base = Math.max(0, table.getBaseAddress());
        if (mapping == null) return OptionalLong.of(-base);
        OptionalLong start = addressOfMapping(table.getMainSegment(), mapping.fileOffset(), mapping.sizeBytes());
        return start.isEmpty() ? start : OptionalLong.of(start.getAsLong() - mapping.fileOffset() - base);
    }

    /** Of two tables for one build id. The first wins a tie. */
    public static NativeTable better(NativeTable first, NativeTable second) {
        return second.info.getQuality() > first.info.getQuality() ? second : first;
    }
}
