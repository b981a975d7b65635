package dev.hotline.formats.flat;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import dev.hotline.files.bytes.RawText;
import dev.hotline.formats.imported.BadProfileException;
import java.io.IOException;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A view of one protobuf message, whose fields are asked for by their numbers.
 *
 * <p>A host's request has tens of thousands of messages. Generated classes would take several times as long to make, and
 * could not say how much heap they are about to take.
 */
public final class Flat {
    public static final Flat EMPTY = new Flat(null, 0);

    /** For the texts that are taken from it. */
    private static final int TEXT_HEAP_PER_BYTE = 3;

    /** Null for a message that is absent. */
    private final @Nullable Rows rows;

    private final int row;

    private Flat(@Nullable Rows rows, int row) {
        this.rows = rows;
        this.row = row;
    }

    /** {@code format} names what it should be, for the error. {@code heap} hears of the bytes that it takes, and may throw. */
    public static Flat parse(byte[] content, Descriptor type, String format, LongConsumer heap) {
        heap.accept((long) TEXT_HEAP_PER_BYTE * content.length);
        CodedInputStream in = CodedInputStream.newInstance(content);
        Rows root = new Rows(Shape.of(type), content, heap, 0);
        root.addRow();
        try {
            root.readFields(in);
        } catch (IOException e) {
            throw new BadProfileException("it is cut short or damaged, or else no " + format)
                    .in("byte " + in.getTotalBytesRead());
        }
        return new Flat(root, 1);
    }

    /** A {@code double} comes as its bits, and an {@code sint} as it is on the wire. */
    public long number(int field) {
        return rows == null ? 0 : rows.cells[row * rows.shape.width + rows.shape.columns[field]];
    }

    public int int32(int field) {
        return (int) number(field);
    }

    /** The number of the field of its {@code oneof} that is set, or 0. Only that one may be asked for. */
    public int choice() {
        return rows == null ? 0 : (int) rows.cells[row * rows.shape.width + Shape.CHOICE_COLUMN];
    }

    /** How many elements or bytes the field has. */
    public int sizeOf(int field) {
        return Rows.sizeOf(number(field));
    }

    public Flat message(int field) {
        return messageAt(field, 0);
    }

    /** Past the last, it is an empty one. */
    public Flat messageAt(int field, int index) {
        long range = number(field);
        return new Flat(
                rows == null ? null : rows.of(field), index < Rows.sizeOf(range) ? Rows.startOf(range) + index : 0);
    }

    public List<Flat> messages(int field) {
        return new Messages(this, field);
    }

    /** Past the last, it is 0. */
    public long numberAt(int field, int index) {
        long range = number(field);
        Rows values = rows == null ? null : rows.of(field);
        return values == null || index >= Rows.sizeOf(range) ? 0 : values.cells[Rows.startOf(range) + index];
    }

    public long[] numbers(int field) {
        long range = number(field);
        Rows values = rows == null ? null : rows.of(field);
        return values == null
                ? new long[0]
                : Arrays.copyOfRange(values.cells, Rows.startOf(range), Rows.startOf(range) + Rows.sizeOf(range));
    }

    public byte[] bytes(int field) {
        long range = number(field);
        return Arrays.copyOfRange(content(), Rows.startOf(range), Rows.startOf(range) + Rows.sizeOf(range));
    }

    /** A name that may not be UTF-8. */
    public String text(int field) {
        return textIn(number(field));
    }

    public String textAt(int field, int index) {
        return textIn(numberAt(field, index));
    }

    /** Of an element of a repeated field of bytes. */
    public int sizeAt(int field, int index) {
        return Rows.sizeOf(numberAt(field, index));
    }

    public long fingerprintAt(int field, int index) {
        long range = numberAt(field, index);
        return Fingerprints.of(content(), Rows.startOf(range), Rows.sizeOf(range));
    }

    private String textIn(long range) {
        return Rows.sizeOf(range) == 0 ? "" : RawText.of(content(), Rows.startOf(range), Rows.sizeOf(range));
    }

    private byte[] content() {
        return rows == null ? new byte[0] : rows.content;
    }

    private static final class Messages extends AbstractList<Flat> implements RandomAccess {
        private final Flat parent;
        private final int field;

        Messages(Flat parent, int field) {
            this.parent = parent;
            this.field = field;
        }

        @Override
        public Flat get(int index) {
            return parent.messageAt(field, index);
        }

        @Override
        public int size() {
            return parent.sizeOf(field);
        }
    }
}
