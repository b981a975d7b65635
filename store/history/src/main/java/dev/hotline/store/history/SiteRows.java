package dev.hotline.store.history;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.sink.FileMapping;
import dev.hotline.protocol.sink.Reason;
import dev.hotline.protocol.sink.Site;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** A site as a row of the table {@code sites}. */
final class SiteRows {
    private SiteRows() {}

    static void append(DuckDBAppender sites, int book, int id, Site site) throws SQLException {
        Position at = site.position();
        SourceFunction function = at.function();
        FileMapping mapping = site.mapping();
        sites.beginRow().append(book).append(id);
        sites.append(at.file()).append(at.line()).append(at.column()).append(at.bytecodeIndex());
        sites.append(function.name())
                .append(function.file())
                .append(function.line())
                .append(function.column());
        sites.append(at.hidden()).append(at.inferred());
        sites.append(site.kind().label()).append(site.tier()).append(site.uncertain());
        sites.append(site.module()).append(site.buildId()).append(site.offset());
        sites.append(site.reason() == null ? null : site.reason().name());
        if (mapping == null) sites.appendNull().appendNull();
        else sites.append(mapping.fileOffset()).append(mapping.sizeBytes());
        sites.endRow();
    }

    /** {@code texts} holds one copy of each name. */
    static Site read(ResultSet row, Map<String, String> texts) throws SQLException {
        SourceFunction function =
                new SourceFunction(text(row, 7, texts), text(row, 8, texts), row.getInt(9), row.getInt(10));
        Position position = new Position(
                function,
                text(row, 3, texts),
                row.getInt(4),
                row.getInt(5),
                (Integer) row.getObject(6),
                row.getBoolean(11),
                row.getBoolean(12),
                null);
        String reason = row.getString(19);
        return new Site(
                position,
                Kind.ofLabel(row.getString(13)),
                text(row, 14, texts),
                row.getBoolean(15),
                text(row, 16, texts),
                text(row, 17, texts),
                (Long) row.getObject(18),
                reason == null ? null : Reason.valueOf(reason),
                row.getObject(21) == null ? null : new FileMapping(row.getLong(20), row.getLong(21)));
    }

    private static @Nullable String text(ResultSet row, int column, Map<String, String> texts) throws SQLException {
        String text = row.getString(column);
        return text == null ? null : texts.computeIfAbsent(text, first -> first);
    }
}
