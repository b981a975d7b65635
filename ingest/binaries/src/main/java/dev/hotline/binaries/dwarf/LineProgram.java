package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.binaries.nativetable.SharedCode;
import dev.hotline.binaries.nativetable.Spans;
import dev.hotline.binaries.nativetable.Steps;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.protocol.table.TableColumns;
import java.util.Arrays;
import org.agrona.collections.IntHashSet;

/** Runs a unit's line program, and keeps the rows of the sequences that are in real code. */
final class LineProgram {
    private static final int EXTENDED = 0;
    private static final int COPY = 1;
    private static final int ADVANCE_PC = 2;
    private static final int ADVANCE_LINE = 3;
    private static final int SET_FILE = 4;
    private static final int SET_COLUMN = 5;
    private static final int CONST_ADD_PC = 8;
    private static final int FIXED_ADVANCE_PC = 9;
    private static final int END_SEQUENCE = 1;
    private static final int SET_ADDRESS = 2;
    private static final int LAST_OPCODE = 255;

    private static final int FIELDS = 3;
    private static final int BETWEEN_SEQUENCES = -2;

    private final CodeRanges code;
    private final TableColumns columns;
    private final SharedCode shared;
    private final Spans spans = new Spans();
    /** (file, line, column), for rows from 1. Row 0 is all unknown. */
    private int[] rows = new int[64 * FIELDS];

    /** A linker that folds equal functions keeps the first, and leaves each its sequence. */
    private final IntHashSet sequenceStarts = new IntHashSet();

    private int sequenceStart;
    private int rowCount = 1;
    private long address;
    private long file = 1;
    private long line = 1;
    private long column;
    /** The last row's, whose end the next will show; or {@link CodeRanges#NOT_CODE} in a sequence that was dropped. */
    private int openOffset = BETWEEN_SEQUENCES;

    LineProgram(Unit unit, NativeTableBuilder table) {
        code = table.code();
        columns = table.columns();
        shared = table.shared();
        LineHeader header = unit.lines();
        if (header != null) run(header, new Cursor(unit.file.lines, header.programStart));
    }

    private void run(LineHeader header, Cursor in) {
        int firstSpecial = header.operandCounts.length;
        while (in.at() < header.programEnd) {
            int opcode = in.u8();
            if (opcode >= firstSpecial) {
                address += (long) ((opcode - firstSpecial) / header.lineRange) * header.instructionBytes;
                line += (long) header.lineBase + ((opcode - firstSpecial) % header.lineRange);
                addRow(header);
                continue;
            }
            switch (opcode) {
                case EXTENDED -> runExtended(in);
                case COPY -> addRow(header);
                case ADVANCE_PC -> address += in.uleb() * header.instructionBytes;
                case ADVANCE_LINE -> line += in.sleb();
                case SET_FILE -> file = in.uleb();
                case SET_COLUMN -> column = in.uleb();
                case CONST_ADD_PC ->
                    address += (long) ((LAST_OPCODE - firstSpecial) / header.lineRange) * header.instructionBytes;
                case FIXED_ADVANCE_PC -> address += in.u16();
                default -> {
                    for (int i = 0; i < header.operandCounts[opcode]; i++) in.uleb();
                }
            }
        }
        if (openOffset != BETWEEN_SEQUENCES) throw new DamagedException("its line table ends within a sequence");
    }

    private void runExtended(Cursor in) {
        long sizeBytes = in.uleb();
        int start = in.at();
        int opcode = sizeBytes == 0 ? 0 : in.u8();
        if (opcode == SET_ADDRESS) address = in.u64();
        if (opcode == END_SEQUENCE) {
            if (openOffset >= 0) spans.add(openOffset, code.endOffsetOf(address), rowCount - 1);
            if (openOffset >= 0 && code.endOffsetOf(address) > sequenceStart) sequenceStarts.add(sequenceStart);
            if (openOffset == CodeRanges.NOT_CODE && sequenceStarts.contains(sequenceStart))
                shared.noteRepeatedLines(sequenceStart, code.endOffsetOf(address));
            openOffset = BETWEEN_SEQUENCES;
            address = 0;
            file = 1;
            line = 1;
            column = 0;
        }
        in.seek(start).skip(sizeBytes);
    }

    private void addRow(LineHeader header) {
        int offset = code.endOffsetOf(address);
        if (openOffset == BETWEEN_SEQUENCES) {
            sequenceStart = code.offsetOf(address);
            offset = sequenceStarts.contains(sequenceStart) ? CodeRanges.NOT_CODE : sequenceStart;
        }
        if (openOffset == CodeRanges.NOT_CODE || offset == CodeRanges.NOT_CODE) {
            openOffset = CodeRanges.NOT_CODE;
            return;
        }
        // Of several rows at one address, the last holds.
        if (offset == openOffset) rowCount--;
        else if (openOffset >= 0) spans.add(openOffset, offset, rowCount - 1);
        openOffset = offset;
        if (rowCount * FIELDS == rows.length) rows = Arrays.copyOf(rows, 2 * rows.length);
        rows[rowCount * FIELDS] = header.file(file, columns);
        rows[rowCount * FIELDS + 1] = (int) line;
        rows[rowCount++ * FIELDS + 2] = (int) column;
    }

    /** The row that holds at each offset, or {@link Steps#NONE}. */
    Steps rows() {
        return spans.flatten();
    }

    int positionOf(int row, int function, int inlinedInto) {
        return columns.position(
                function, rows[row * FIELDS], rows[row * FIELDS + 1], rows[row * FIELDS + 2], inlinedInto);
    }
}
