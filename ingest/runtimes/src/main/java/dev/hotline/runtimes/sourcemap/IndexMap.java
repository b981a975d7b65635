package dev.hotline.runtimes.sourcemap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map made of other maps, in order. Each holds from its offset up to the next one's. */
record IndexMap(List<Section> sections) implements SourceMap {
    record Section(int line, int column, SourceMap map) {
        boolean startsAfter(int otherLine, int otherColumn) {
            return line > otherLine || (line == otherLine && column > otherColumn);
        }

        int shiftColumns(int generatedLine) {
            return generatedLine == line ? column : 0;
        }
    }

    private @Nullable Section sectionAt(int generatedLine, int generatedColumn) {
        int low = 0;
        int high = sections.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sections.get(middle).startsAfter(generatedLine, generatedColumn)) high = middle;
            else low = middle + 1;
        }
        return low == 0 ? null : sections.get(low - 1);
    }

    @Override
    public @Nullable Segment find(int generatedLine, int generatedColumn) {
        Section section = sectionAt(generatedLine, generatedColumn);
        if (section == null) return null;
        int shiftColumns = section.shiftColumns(generatedLine);
        Segment found = section.map.find(generatedLine - section.line, generatedColumn - shiftColumns);
        return found == null
                ? null
                : new Segment(
                        found.generatedColumn() + shiftColumns,
                        found.source(),
                        found.line(),
                        found.column(),
                        found.name());
    }

    @Override
    public long lastLine() {
        for (Section section : sections.reversed()) {
            long last = section.map.lastLine();
            if (last != NO_LINE) return section.line + last;
        }
        return NO_LINE;
    }

    @Override
    public long lastColumn(int generatedLine) {
        Section section = sectionAt(generatedLine, Integer.MAX_VALUE);
        if (section == null) return NO_COLUMN;
        long last = section.map.lastColumn(generatedLine - section.line);
        return last == NO_COLUMN ? NO_COLUMN : section.shiftColumns(generatedLine) + last;
    }
}
