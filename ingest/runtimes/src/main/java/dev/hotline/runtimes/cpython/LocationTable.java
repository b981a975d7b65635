package dev.hotline.runtimes.cpython;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.function.ObjIntConsumer;

/**
 * Reads {@code co_linetable}. Each entry starts with the byte {@code 1ffffnnn}: a form, and one less than the number of
 * two-byte units of bytecode that it covers. Lines are differences, and columns are bytes from 0.
 */
final class LocationTable {
    private static final int FIRST_ONE_LINE_FORM = 10;
    private static final int NO_COLUMNS = 13;
    private static final int LONG_FORM = 14;
    private static final int NO_LOCATION = 15;

    private final ByteBuffer in;
    private final SourceFunction function;
    private int line;

    private LocationTable(ByteBuffer in, SourceFunction function, int firstLine) {
        this.in = in;
        this.function = function;
        line = firstLine;
    }

    /** Gives each entry's position and its offset in bytes. The last has no line, and holds from where the table ends. */
    static void read(ByteBuffer table, SourceFunction function, int firstLine, ObjIntConsumer<Position> rows) {
        LocationTable reader = new LocationTable(table.duplicate(), function, firstLine);
        int offset = 0;
        try {
            for (int head = reader.in.get(); head < 0; head = reader.in.get()) {
                rows.accept(reader.next(head >> 3 & 0xF), offset);
                offset += 2 * ((head & 7) + 1);
            }
        } catch (BufferUnderflowException _) {
            // A whole table ends so too.
        }
        rows.accept(Position.somewhereIn(function), offset);
    }

    private Position next(int form) {
        if (form == NO_LOCATION) return Position.somewhereIn(function);
        if (form < FIRST_ONE_LINE_FORM) {
            int columns = in.get();
            int column = 8 * form + (columns >> 4 & 7);
            return span(column, line, column + (columns & 0xF));
        }
        if (form < NO_COLUMNS) {
            line += form - FIRST_ONE_LINE_FORM;
            return span(in.get(), line, in.get());
        }
        int difference = varint();
        line += (difference & 1) == 0 ? difference >> 1 : -(difference >> 1);
        if (form != LONG_FORM) return Position.at(function, function.file(), line, null);
        int endLine = line + varint();
        return span(varint() - 1, endLine, varint() - 1);
    }

    /** What the compiler adds at a function's start covers no text, and gets no column. */
    private Position span(int column, int endLine, int endColumn) {
        if (endLine == line && endColumn == column) return Position.at(function, function.file(), line, null);
        return Position.at(function, function.file(), line, column + 1)
                .withEnd(new Position.End(endLine, endColumn + 1));
    }

    /** Six bits to a byte, the lowest first. The seventh says that more follow. */
    private int varint() {
        int value = 0;
        for (int shift = 0; ; shift += 6) {
            int part = in.get();
            value |= (part & 0x3F) << shift;
            if ((part & 0x40) == 0) return value;
        }
    }
}
