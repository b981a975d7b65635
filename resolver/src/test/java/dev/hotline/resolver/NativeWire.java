package dev.hotline.resolver;

import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableColumns;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.NativeTableInfo;

/** Native tables, and the mappings that name them. */
public final class NativeWire {
    private NativeWire() {}

    /** One function, which covers every offset. Each row past the first adds a few bytes. */
    public static NativeTable table(String buildId, int quality, String function, int rowCount) {
        TableColumns columns = new TableColumns();
        int own = columns.function(columns.string(function), 0, 0, 0);
        for (int row = 0; row < rowCount; row++) columns.row(row, columns.position(own, 0, row + 1, 0, 0));
        return NativeTable.of(
                NativeTableInfo.newBuilder()
                        .setBuildId(buildId)
                        .setQuality(quality)
                        .setFileName("lib"),
                columns.encode(0));
    }

    /** Maps that build at {@link Wire#ADDRESS}. */
    public static CodeRecord.Builder map(long epoch, String buildId) {
        CodeRecord.Builder record = Wire.load(epoch, 1, "replaced");
        record.getEventsBuilder(0)
                .setMapping(CodeEvent.Mapping.newBuilder().setModule("lib").setBuildId(buildId));
        return record;
    }
}
