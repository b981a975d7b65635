package dev.hotline.runtimes.sourcemap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map with its own {@code mappings}, whose indexes all lie within its sources and names. */
record PlainMap(Mappings mappings, List<@Nullable String> sources, List<@Nullable String> names) implements SourceMap {
    @Override
    public @Nullable Segment find(int generatedLine, int generatedColumn) {
        int segment = mappings.find(generatedLine, generatedColumn);
        if (segment == Mappings.NONE || mappings.field(segment, Mappings.SOURCE) == Mappings.NONE) return null;
        int name = mappings.field(segment, Mappings.NAME);
        return new Segment(
                mappings.field(segment, Mappings.GENERATED_COLUMN),
                sources.get(mappings.field(segment, Mappings.SOURCE)),
                mappings.field(segment, Mappings.LINE),
                mappings.field(segment, Mappings.COLUMN),
                name == Mappings.NONE ? null : names.get(name));
    }

    @Override
    public long lastLine() {
        return mappings.lastLine();
    }

    @Override
    public long lastColumn(int generatedLine) {
        int segment = mappings.find(generatedLine, Integer.MAX_VALUE);
        return segment == Mappings.NONE ? NO_COLUMN : mappings.field(segment, Mappings.GENERATED_COLUMN);
    }
}
