package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.column.LongNumbers;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A debug record's rows as positions. Optimized code has many rows for each, so each is made once. */
final class StatedRows {

    /** The distinct ones, which inference may replace. */
    final List<Position> positions = new ArrayList<>();

    final int[] offsets;
    private final int[] positionIndexes;

    StatedRows(SourceFunction function, DebugRows rows, @Nullable String[] files, boolean hasColumns, int shiftBytes) {
        offsets = new int[rows.count()];
        positionIndexes = new int[rows.count()];
        LongNumbers places = new LongNumbers(rows.count() / 2);
        int[] lastOfPlace = new int[rows.count()];
        int[] firstRows = new int[rows.count()];
        for (int row = 0; row < offsets.length; row++) {
            offsets[row] = Math.max(0, rows.offsets[row] - shiftBytes);
            int column = hasColumns ? rows.discriminators[row] : 0;
            long place = (long) rows.lines[row] << Integer.SIZE | Integer.toUnsignedLong(column);
            int knownPlaces = places.count();
            int number = places.numberOf(place);
            int index = lastOfPlace[number];
            if (number == knownPlaces || !Objects.equals(files[firstRows[index]], files[row])) {
                index = positions.size();
                lastOfPlace[number] = index;
                firstRows[index] = row;
                positions.add(
                        rows.lines[row] < 1
                                ? Position.somewhereIn(function)
                                : Position.at(function, files[row], rows.lines[row], column));
            }
            positionIndexes[row] = index;
        }
    }

    /** Takes the lines from peeled loops, and from the last row, which also covers the whole function's slow paths. */
    void dropMaglevsFalseLines(SourceFunction outer) {
        if (offsets.length == 0) return;
        PeeledLoops.among(positions, positionIndexes).stream().forEach(index -> {
            Position loop = positions.get(index);
            positions.set(
                    index,
                    new Position(
                            loop.function(),
                            loop.file(),
                            null,
                            null,
                            null,
                            loop.hidden(),
                            loop.inferred(),
                            loop.inlinedInto()));
        });
        positionIndexes[offsets.length - 1] = positions.size();
        positions.add(Position.somewhereIn(outer));
    }

    /** Of the last row at that very offset. */
    @Nullable
    Position at(int offset) {
        for (int row = offsets.length - 1; row >= 0; row--) {
            if (offsets[row] == offset) return positions.get(positionIndexes[row]);
        }
        return null;
    }

    void addTo(TableBuilder table, BitSet neededRows, SourceMaps sourceMaps) {
        @Nullable Position[] originals = new Position[positions.size()];
        for (int row = neededRows.nextSetBit(0); row >= 0; row = neededRows.nextSetBit(row + 1)) {
            int index = positionIndexes[row];
            Position original = originals[index];
            if (original == null) originals[index] = original = sourceMaps.original(positions.get(index));
            table.row(offsets[row], original);
        }
    }
}
