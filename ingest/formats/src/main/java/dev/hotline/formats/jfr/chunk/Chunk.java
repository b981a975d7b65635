package dev.hotline.formats.jfr.chunk;

import static java.util.Objects.requireNonNull;

import dev.hotline.files.bytes.DamagedException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One chunk, which needs no other. Whatever is wrong with its bytes is a {@link DamagedException} as it is opened.
 *
 * <pre>
 *  0       4       6       8           16          24         32           40              48           56               64      68
 *  +-------+-------+-------+-----------+-----------+----------+------------+---------------+------------+----------------+-------+
 *  | magic | major | minor | sizeBytes | constants | metadata | startNanos | durationNanos | startTicks | ticksPerSecond | flags |
 *  +-------+-------+-------+-----------+-----------+----------+------------+---------------+------------+----------------+-------+
 * event:      sizeBytes | type | fields ...                    The header is big-endian, and the rest is in numbers.
 * constants:  sizeBytes | 1 | time | duration | distanceToLast | u8 kind | count | (type | count | (key | value) ...) ...
 * </pre>
 *
 * The constants are found among the events, and not by their distances, which could lead round in a loop.
 */
public final class Chunk {
    static final int MAGIC = 0x464c5200;
    static final int HEADER_BYTES = 68;
    static final int SIZE_AT = 8;
    static final int CONSTANTS_AT = 16;

    private static final int MAJOR_AT = 4;
    private static final int METADATA_AT = 24;
    private static final int START_NANOS_AT = 32;
    private static final int DURATION_AT = 40;
    private static final int START_TICKS_AT = 48;
    private static final int TICKS_PER_SECOND_AT = 56;
    private static final long METADATA = 0;
    private static final long CONSTANTS = 1;

    private final byte[] bytes;
    private final ByteBuffer buffer;
    private final long startNanos;
    private final long startTicks;
    private final double ticksPerNano;
    private final Map<Long, Type> typesById;
    private final Map<String, Type> typesByName = new HashMap<>();
    private final IntArrayList eventOffsets = new IntArrayList();
    private final Set<Type> typesOfEvents = new HashSet<>();
    private final Map<Integer, @Nullable String> textsByOffset = new HashMap<>();
    private int undescribedCount;

    Chunk(byte[] bytes) {
        this.bytes = bytes;
        buffer = ByteBuffer.wrap(bytes);
        int major = buffer.getShort(MAJOR_AT);
        if (major != 1 && major != 2) throw new DamagedException("its version is " + major + "; expected 1 or 2");
        startNanos = buffer.getLong(START_NANOS_AT);
        startTicks = buffer.getLong(START_TICKS_AT);
        ticksPerNano = (double) buffer.getLong(TICKS_PER_SECOND_AT) / 1e9;
        if (ticksPerNano <= 0) throw new DamagedException("its clock has no rate");
        typesById = readMetadata(buffer.getLong(METADATA_AT));
        typesById.values().forEach(type -> typesByName.put(type.name(), type));
        for (int at = HEADER_BYTES; at < bytes.length; ) at = readEvent(at);
    }

    private Map<Long, Type> readMetadata(long offset) {
        if (offset < HEADER_BYTES || offset >= bytes.length)
            throw new DamagedException("its types are at byte " + offset + ", outside it");
        ChunkCursor in = new ChunkCursor(bytes, (int) offset, endOfEvent((int) offset));
        in.number();
        if (in.number() != METADATA) throw in.damage("its types are not where its header says");
        return Metadata.typesById(in);
    }

    private int endOfEvent(int at) {
        long sizeBytes = cursorAt(at).number();
        if (sizeBytes <= 0 || sizeBytes > bytes.length - at)
            throw cursorAt(at).damage("an event has a size of " + sizeBytes);
        return at + (int) sizeBytes;
    }

    /** Returns its end. */
    private int readEvent(int at) {
        int end = endOfEvent(at);
        ChunkCursor in = new ChunkCursor(bytes, at, end);
        in.number();
        long typeId = in.number();
        Type type = typesById.get(typeId);
        if (typeId == METADATA) return end;
        if (typeId == CONSTANTS) {
            readConstants(in);
        } else if (type == null || type.form != Type.Form.STRUCT) {
            undescribedCount++;
        } else {
            type.skip(in, 0, null);
            eventOffsets.addInt(at);
            typesOfEvents.add(type);
        }
        return end;
    }

    private void readConstants(ChunkCursor in) {
        for (int field = 0; field < 3; field++) in.number();
        in.skip(1);
        for (int pools = in.count(); pools > 0; pools--) {
            long typeId = in.number();
            Type type = typesById.get(typeId);
            // Datadog's profiler writes pools with nothing in them.
            for (int left = in.count(); left > 0; left--) {
                if (type == null) throw in.damage("constants are of type " + typeId + ", which is not described");
                long key = in.number();
                type.constantOffsetsByKey.putIfAbsent(key, in.at());
                type.skip(in, 0, null);
            }
        }
    }

    /** In the order in which they were written, which is not that of time. */
    public void forEachEvent(Consumer<Struct> action) {
        for (int i = 0; i < eventOffsets.size(); i++) {
            ChunkCursor in = cursorAt(eventOffsets.getInt(i));
            in.number();
            action.accept(new Struct(this, requireNonNull(typesById.get(in.number())), in));
        }
    }

    public boolean hasEventEndingIn(String suffix) {
        return typesOfEvents.stream().anyMatch(type -> type.name().endsWith(suffix));
    }

    /** How many events are of a type that the chunk does not describe. */
    public int undescribedCount() {
        return undescribedCount;
    }

    public @Nullable Type type(String name) {
        return typesByName.get(name);
    }

    public @Nullable Type type(long id) {
        return typesById.get(id);
    }

    public boolean hasTypeStartingWith(String prefix) {
        return typesByName.keySet().stream().anyMatch(name -> name.startsWith(prefix));
    }

    public @Nullable Struct constant(Type type, long key) {
        Integer offset = type.constantOffsetsByKey.get(key);
        return offset == null ? null : new Struct(this, type, cursorAt(offset));
    }

    public List<Struct> constants(Type type) {
        return type.constantOffsetsByKey.values().stream()
                .map(offset -> new Struct(this, type, cursorAt(offset)))
                .toList();
    }

    /** In Unix time. */
    public long endNanos() {
        return startNanos + buffer.getLong(DURATION_AT);
    }

    long nanosAt(long ticks) {
        return startNanos + (long) ((double) (ticks - startTicks) / ticksPerNano);
    }

    double ticksPerNano() {
        return ticksPerNano;
    }

    byte[] bytes() {
        return bytes;
    }

    ByteBuffer buffer() {
        return buffer;
    }

    ChunkCursor cursorAt(int offset) {
        return new ChunkCursor(bytes, offset, bytes.length);
    }

    /** Each is decoded once, however many values refer to it. */
    @Nullable
    String textAt(int offset, Type textType) {
        ChunkCursor in = cursorAt(offset);
        Integer place = in.u8() == ChunkCursor.POOLED_TEXT
                ? textType.constantOffsetsByKey.get(in.number())
                : Integer.valueOf(offset);
        return place == null
                ? null
                : textsByOffset.computeIfAbsent(place, at -> cursorAt(at).text());
    }
}
