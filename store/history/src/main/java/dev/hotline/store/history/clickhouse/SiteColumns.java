package dev.hotline.store.history.clickhouse;

import dev.hotline.model.FileMapping;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A site as the columns of {@link Table#SITES} that follow its day and its id. */
final class SiteColumns {
    private SiteColumns() {}

    static void write(RowWriter row, Site site) {
        Position at = site.position();
        SourceFunction function = at.function();
        Position.End end = at.end();
        FileMapping mapping = site.mapping();
        Reason reason = site.reason();
        row.optionalText(at.file())
                .optionalInt32(at.line())
                .optionalInt32(at.column())
                .optionalInt32(at.bytecodeIndex());
        row.optionalText(function.name())
                .optionalText(function.file())
                .optionalInt32(function.line())
                .optionalInt32(function.column());
        row.flag(at.hidden()).flag(at.inferred());
        row.optionalInt32(end == null ? null : end.line()).optionalInt32(end == null ? null : end.column());
        row.text(site.kind().label()).optionalText(site.tier()).flag(site.uncertain());
        row.optionalText(site.module()).optionalText(site.buildId()).optionalInt64(site.offset());
        row.optionalText(reason == null ? null : reason.label());
        row.optionalInt64(mapping == null ? null : mapping.fileOffset())
                .optionalInt64(mapping == null ? null : mapping.sizeBytes());
    }

    /** With one copy of each name. */
    static RowReader.Mapper<Site> reader() {
        Map<String, String> names = new HashMap<>();
        RowReader.Mapper<Optional<String>> name =
                row -> Optional.ofNullable(row.optionalText()).map(text -> names.computeIfAbsent(text, _ -> text));
        return row -> {
            String file = name.apply(row).orElse(null);
            Integer line = row.optionalInt32();
            Integer column = row.optionalInt32();
            Integer bytecodeIndex = row.optionalInt32();
            SourceFunction function = new SourceFunction(
                    name.apply(row).orElse(null),
                    name.apply(row).orElse(null),
                    row.optionalInt32(),
                    row.optionalInt32());
            return new Site(
                    new Position(function, file, line, column, bytecodeIndex, row.flag(), row.flag(), null, endIn(row)),
                    Kind.ofLabel(row.text()),
                    name.apply(row).orElse(null),
                    row.flag(),
                    name.apply(row).orElse(null),
                    name.apply(row).orElse(null),
                    row.optionalInt64(),
                    name.apply(row).map(Reason::ofLabel).orElse(null),
                    mappingIn(row));
        };
    }

    private static Position.@Nullable End endIn(RowReader row) throws IOException {
        Integer line = row.optionalInt32();
        Integer column = row.optionalInt32();
        return line == null || column == null ? null : new Position.End(line, column);
    }

    private static @Nullable FileMapping mappingIn(RowReader row) throws IOException {
        Long offset = row.optionalInt64();
        Long sizeBytes = row.optionalInt64();
        return offset == null || sizeBytes == null ? null : new FileMapping(offset, sizeBytes);
    }
}
