package dev.hotline.protocol.code;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.CodeEvent;
import org.jspecify.annotations.Nullable;

/** Compiled code apart from its address: a kind, a tier, a function and a table. Immutable; made by {@link TableBuilder}. */
public final class Code {
    private static final int OBJECT_BYTES = 72;

    private final Kind kind;
    private final String tier;
    private final ByteString table;
    private final boolean tableTooLarge;
    private final boolean uncertain;

    Code(Kind kind, @Nullable String tier, ByteString table, boolean tableTooLarge, boolean uncertain) {
        this.kind = kind;
        this.tier = Limits.clip(requireNonNullElse(tier, ""));
        this.table = table;
        this.tableTooLarge = tableTooLarge;
        this.uncertain = uncertain;
    }

    /** The same code from a source that has no times, whose names the outputs then mark as uncertain. */
    public Code uncertain() {
        return new Code(kind, tier, table, tableTooLarge, true);
    }

    /** Whether the rows did not fit a Kafka record, so that samples get the function and no line. */
    public boolean tableTooLarge() {
        return tableTooLarge;
    }

    /** Whether both have the same function and rows. */
    public boolean hasTableOf(Code other) {
        return table.equals(other.table);
    }

    /** Internal, and free to change: about what it takes of the heap. */
    public int sizeBytes() {
        return OBJECT_BYTES + table.size();
    }

    /** Internal, and free to change: the reverse of {@link #toWire}. */
    public static Code ofWire(CodeEvent.Load load) {
        return new Code(
                Kind.ofWireNumber(load.getKindValue()), load.getTier(), load.getTable(), false, load.getUncertain());
    }

    /** Internal, and free to change: the code as {@code hotline.code} carries it. */
    public CodeEvent.Load toWire() {
        return CodeEvent.Load.newBuilder()
                .setKindValue(kind.wireNumber())
                .setTier(tier)
                .setTable(table)
                .setUncertain(uncertain)
                .build();
    }
}
