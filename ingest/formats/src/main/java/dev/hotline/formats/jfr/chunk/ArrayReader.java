package dev.hotline.formats.jfr.chunk;

import dev.hotline.formats.jfr.chunk.Type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Reads one field's lists throughout a chunk, and decodes elements of the same bytes only once. Stacks are most of a
 * recording, and have a few thousand frames between them.
 */
public final class ArrayReader<T> {
    /** Comparable, so that a map stays fast if many hashes collide. */
    private static final class Span implements Comparable<Span> {
        final byte[] bytes;
        final int start;
        final int end;

        Span(byte[] bytes, int start, int end) {
            this.bytes = bytes;
            this.start = start;
            this.end = end;
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (int at = start; at < end; at++) hash = 257 * hash + bytes[at];
            return hash;
        }

        /** A frame has some six bytes, which a loop compares sooner than the library starts to. */
        @Override
        public boolean equals(Object other) {
            if (!(other instanceof Span span) || span.end - span.start != end - start) return false;
            for (int i = 0; i < end - start; i++) if (bytes[start + i] != bytes[span.start + i]) return false;
            return true;
        }

        @Override
        public int compareTo(Span other) {
            return Arrays.compare(bytes, start, end, bytes, other.start, other.end);
        }
    }

    private final Chunk chunk;
    private final Field field;
    private final Function<Struct, T> decoder;
    private final Map<Span, T> decoded = new HashMap<>();

    public ArrayReader(Chunk chunk, Field field, Function<Struct, T> decoder) {
        this.chunk = chunk;
        this.field = field;
        this.decoder = decoder;
    }

    public List<T> read(Struct owner) {
        ChunkCursor in = owner.cursorAt(field);
        int count = in.count();
        List<T> elements = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            int start = in.at();
            field.type().skip(in, 0, null);
            Span span = new Span(chunk.bytes(), start, in.at());
            T element = decoded.get(span);
            if (element == null) {
                element = decoder.apply(new Struct(chunk, field.type(), chunk.cursorAt(start)));
                decoded.put(span, element);
            }
            elements.add(element);
        }
        return elements;
    }
}
