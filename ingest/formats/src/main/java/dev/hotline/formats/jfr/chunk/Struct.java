package dev.hotline.formats.jfr.chunk;

import dev.hotline.formats.jfr.chunk.Type.Field;
import org.jspecify.annotations.Nullable;

/** An event or a constant, whose fields are decoded when they are asked for. Each field must be of its own type. */
public final class Struct {
    private final Chunk chunk;
    private final Type type;
    private final int[] fieldOffsets;

    /** Steps over it. */
    Struct(Chunk chunk, Type type, ChunkCursor in) {
        this.chunk = chunk;
        this.type = type;
        fieldOffsets = new int[type.fields.size()];
        type.skip(in, 0, fieldOffsets);
    }

    public Type type() {
        return type;
    }

    ChunkCursor cursorAt(Field field) {
        return chunk.cursorAt(fieldOffsets[field.index()]);
    }

    public long number(String fieldName) {
        return number(type.number(fieldName));
    }

    /** Also gives a constant's key. */
    public long number(Field field) {
        ChunkCursor in = cursorAt(field);
        if (field.isKey()) return in.number();
        return switch (field.type().form) {
            case BYTE -> in.u8();
            case INT -> (int) in.number();
            case FLOAT, DOUBLE -> Math.round(fraction(field));
            default -> in.number();
        };
    }

    public double fraction(Field field) {
        return switch (field.type().form) {
            case FLOAT -> chunk.buffer().getFloat(fieldOffsets[field.index()]);
            case DOUBLE -> chunk.buffer().getDouble(fieldOffsets[field.index()]);
            default -> (double) number(field);
        };
    }

    public @Nullable String text(String fieldName) {
        return text(type.text(fieldName));
    }

    public @Nullable String text(Field field) {
        Integer offset = field.isKey()
                ? field.type().constantOffsetsByKey.get(number(field))
                : Integer.valueOf(fieldOffsets[field.index()]);
        if (offset == null) return null;
        if (field.type().form == Type.Form.TEXT) return chunk.textAt(offset, field.type());
        return new Struct(chunk, field.type(), chunk.cursorAt(offset))
                .text(field.type().fields.getFirst());
    }

    /** Null if the chunk has none of that key, which is how a writer says that there is none. */
    public @Nullable Struct constant(Field key) {
        return chunk.constant(key.type(), number(key));
    }

    /** When an event ended, in Unix time. */
    public long endNanos() {
        return chunk.nanosAt(number("startTime") + (type.has("duration") ? number("duration") : 0));
    }

    /** How long an event lasted. */
    public long durationNanos() {
        long startTicks = number("startTime");
        return chunk.nanosAt(startTicks + number("duration")) - chunk.nanosAt(startTicks);
    }

    public double spanNanos(String fieldName) {
        Field field = type.number(fieldName);
        return field.nanosPerUnit() == 0
                ? fraction(field) / chunk.ticksPerNano()
                : fraction(field) * (double) field.nanosPerUnit();
    }
}
