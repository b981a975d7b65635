package dev.hotline.formats.flat;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All the values of one field, in all the messages that have it. Each is a row of cells, with one for each of its own fields.
 * A cell has a number, or a range: of the content for bytes, and of that field's rows for a message or a repeated field.
 * Only the last row is ever added to, so the rows of one cell lie together.
 */
final class Rows {
    /** As in protobuf's own parser. */
    private static final int MAX_DEPTH = 100;

    private static final int FIRST_ROW_COUNT = 8;
    private static final int OWN_HEAP_BYTES = 200;

    final Shape shape;
    final byte[] content;

    /** Row 0 is all zeros, and stands for a message that is absent. */
    long[] cells;

    private int endCell;
    private int rowCount = 1;

    /** By a field's number. */
    private final @Nullable Rows[] ofFields;

    private final LongConsumer heap;
    private final int depth;

    Rows(Shape shape, byte[] content, LongConsumer heap, int depth) {
        this.shape = shape;
        this.content = content;
        this.heap = heap;
        this.depth = depth;
        heap.accept(OWN_HEAP_BYTES + (long) Long.BYTES * FIRST_ROW_COUNT * shape.width);
        cells = new long[FIRST_ROW_COUNT * shape.width];
        endCell = shape.width;
        ofFields = new @Nullable Rows[shape.columns.length];
    }

    static int startOf(long range) {
        return (int) (range >>> Integer.SIZE);
    }

    static int sizeOf(long range) {
        return (int) range;
    }

    private static long rangeOf(int start, int size) {
        return (long) start << Integer.SIZE | size;
    }

    /** Null if no message has it. */
    @Nullable
    Rows of(int fieldNumber) {
        return ofFields[fieldNumber];
    }

    /** Returns the new row's first cell. */
    int addRow() {
        if (endCell == cells.length) {
            // The old array is garbage at once, but for the moment of the copy.
            heap.accept(2L * Long.BYTES * cells.length);
            cells = Arrays.copyOf(cells, Math.multiplyExact(2, cells.length));
            heap.accept(-(long) Long.BYTES * endCell);
        }
        rowCount++;
        endCell += shape.width;
        return endCell - shape.width;
    }

    /** Reads fields into the last row, up to the stream's limit. */
    void readFields(CodedInputStream in) throws IOException {
        int row = endCell - shape.width;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            Shape.Field field = shape.fieldOf(tag);
            if (field == null) {
                if (!in.skipField(tag)) throw new InvalidProtocolBufferException("a group ends that has not begun");
                continue;
            }
            int cell = row + field.column();
            if (field.isChoice() && cells[row + Shape.CHOICE_COLUMN] != field.number()) {
                cells[row + Shape.CHOICE_COLUMN] = field.number();
                cells[cell] = 0;
            }
            cells[cell] = field.isRepeated() || field.messageType() != null
                    ? rowsOf(field).readMore(field, cells[cell], in)
                    : readValue(field.wireType(), in);
        }
    }

    private Rows rowsOf(Shape.Field field) throws InvalidProtocolBufferException {
        Rows rows = ofFields[field.number()];
        if (rows != null) return rows;
        if (depth == MAX_DEPTH) throw new InvalidProtocolBufferException("it is nested too deeply");
        rows = new Rows(
                field.messageType() == null ? Shape.ONE_VALUE : Shape.of(field.messageType()),
                content,
                heap,
                depth + 1);
        ofFields[field.number()] = rows;
        return rows;
    }

    /** Returns the range with what it has added. */
    private long readMore(Shape.Field field, long range, CodedInputStream in) throws IOException {
        int start = range == 0 ? rowCount : startOf(range);
        if (field.messageType() == null && !field.isPacked()) {
            addValue(field.wireType(), in);
        } else {
            int outerLimit = in.pushLimit(in.readRawVarint32());
            if (field.isPacked()) {
                while (!in.isAtEnd()) addValue(field.wireType(), in);
            } else {
                // A message that is given twice is merged.
                if (field.isRepeated() || range == 0) addRow();
                readFields(in);
            }
            in.popLimit(outerLimit);
        }
        return rangeOf(start, rowCount - start);
    }

    private void addValue(int wireType, CodedInputStream in) throws IOException {
        int cell = addRow();
        cells[cell] = readValue(wireType, in);
    }

    private static long readValue(int wireType, CodedInputStream in) throws IOException {
        if (wireType == WireFormat.WIRETYPE_VARINT) return in.readRawVarint64();
        if (wireType == WireFormat.WIRETYPE_FIXED64) return in.readRawLittleEndian64();
        if (wireType == WireFormat.WIRETYPE_FIXED32) return in.readRawLittleEndian32();
        int sizeBytes = in.readRawVarint32();
        int start = in.getTotalBytesRead();
        in.skipRawBytes(sizeBytes);
        return rangeOf(start, sizeBytes);
    }
}
