package dev.hotline.runtimes.sourcemap;

import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.sourcemap.SourceMap.Segment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A script with its map, asked in V8's terms: lines and columns start at 1, going in and coming out. */
final class MappedScript {
    record Place(String file, int line, int column) {}

    /** Where a whole line came from. A part is null unless all of the line's code agrees on it. */
    record Origin(@Nullable String file, @Nullable Integer line, boolean isMapped) {}

    private final Map<Integer, Origin> originsByLine = new HashMap<>();
    private final ScriptText text;
    private final SourceMap map;

    MappedScript(ScriptText text, SourceMap map) {
        this.text = text;
        this.map = map;
    }

    /** Returns null if the place is unmapped, or its source has no name. */
    @Nullable
    Place original(String file, int line, int column) {
        Segment segment = map.find(line - 1, mapColumn(file, line, column));
        String source = segment == null ? null : segment.source();
        return segment == null || source == null ? null : new Place(source, segment.line() + 1, segment.column() + 1);
    }

    SourceFunction original(@Nullable String name, String file, int line, int column) {
        // V8 puts a script's top level at 1:1. It spans all the sources, and not just the one that comes first.
        boolean isTopLevel = name == null && line == 1 && column == 1;
        Place place = isTopLevel ? null : original(file, line, column);
        if (place == null) return new SourceFunction(name, file, line, column);
        return new SourceFunction(
                name == null ? null : originalName(name, line - 1, mapColumn(file, line, column)),
                place.file,
                place.line,
                place.column);
    }

    Origin originOf(int line) {
        return originsByLine.computeIfAbsent(line, _ -> findOrigin(line - 1));
    }

    /** Spaces have no say, since esbuild maps a line's indentation to the end of the line before. */
    private Origin findOrigin(int mapLine) {
        String code = mapLine < text.lineCount() ? text.slice(mapLine, 0, text.lineChars(mapLine)) : "";
        Set<String> files = new HashSet<>();
        Set<Integer> lines = new HashSet<>();
        boolean hasUnmappedCode = false;
        for (int column = 0; column < code.length() && files.size() < 2; column++) {
            if (Character.isWhitespace(code.charAt(column))) continue;
            Segment segment = map.find(mapLine, column);
            String source = segment == null ? null : segment.source();
            if (segment == null || source == null) {
                hasUnmappedCode = true;
            } else {
                files.add(source);
                lines.add(segment.line() + 1);
            }
        }
        if (hasUnmappedCode || files.size() != 1) return new Origin(null, null, !files.isEmpty());
        return new Origin(
                files.iterator().next(), lines.size() == 1 ? lines.iterator().next() : null, true);
    }

    /** Node leaves a byte-order mark in a CommonJS script, where V8 counts it, and takes it off an ES module. */
    private int mapColumn(String file, int line, int column) {
        boolean countsMark = line == 1 && column > 1 && text.hasByteOrderMark() && file.startsWith("/");
        return column - (countsMark ? 2 : 1);
    }

    private String originalName(String name, int mapLine, int mapColumn) {
        // V8 qualifies some names, as in `get a` and `a.b`.
        int wordStart = Math.max(name.lastIndexOf(' '), name.lastIndexOf('.')) + 1;
        int wordColumn = NameToken.columnOf(name.substring(wordStart), text, mapLine, mapColumn);
        Segment segment = wordColumn == NameToken.NO_COLUMN ? null : map.find(mapLine, wordColumn);
        String original = segment == null || segment.generatedColumn() != wordColumn ? null : segment.name();
        return original == null || original.isEmpty() ? name : name.substring(0, wordStart) + original;
    }

    /** Whether the map keeps within the script's lines and columns, as one from another build seldom does. */
    boolean fits() {
        for (int line = 0; line < text.lineCount(); line++) {
            if (map.lastColumn(line) > text.lineChars(line)) return false;
        }
        return map.lastLine() < text.lineCount();
    }
}
