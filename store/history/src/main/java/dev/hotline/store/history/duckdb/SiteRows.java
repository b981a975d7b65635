package dev.hotline.store.history.duckdb;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.hotline.model.FileMapping;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.history.db.HistoryException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** A site as a row of the table {@code sites}. */
final class SiteRows {
    private static final ObjectReader TEXTS = new ObjectMapper().readerFor(Texts.class);

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Texts(
            @Nullable String file,
            @Nullable String function,
            @Nullable String functionFile,
            String kind,
            @Nullable String tier,
            @Nullable String module,
            @Nullable String buildId,
            @Nullable Reason reason) {}

    private SiteRows() {}

    /** For a row that has its day and its id. */
    static DuckDBAppender append(DuckDBAppender sites, Site site) throws SQLException {
        Position at = site.position();
        SourceFunction function = at.function();
        FileMapping mapping = site.mapping();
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
        Position.End end = at.end();
        if (end == null) sites.appendNull().appendNull();
        else sites.append(end.line()).append(end.column());
        return sites;
    }

    /** Gives each row's id and site, with one copy of each name. */
    static void forEach(Sql sql, String tableAndFilter, BiConsumer<Long, Site> action, Object... parameters) {
        Map<String, Texts> distinct = new HashMap<>();
        // The driver calls back into Java for each text, so a site's come as one.
        sql.forEach(
                """
                SELECT json_array(file, function, function_file, kind, tier, module, build_id, reason)::VARCHAR,
                  line, "column", bytecode_index, function_line, function_column, hidden, inferred, uncertain,
                  "offset", mapping_offset, mapping_size, end_line, end_column, id
                FROM\s""" + tableAndFilter,
                row -> action.accept(
                        row.getLong(15), siteOf(row, distinct.computeIfAbsent(row.getString(1), SiteRows::parse))),
                parameters);
    }

    private static Texts parse(String json) {
        try {
            return TEXTS.readValue(json);
        } catch (JsonProcessingException e) {
            throw new HistoryException(e);
        }
    }

    private static Site siteOf(ResultSet row, Texts texts) throws SQLException {
        Position position = new Position(
                new SourceFunction(texts.function, texts.functionFile, row.getInt(5), row.getInt(6)),
                texts.file,
                row.getInt(2),
                row.getInt(3),
                (Integer) row.getObject(4),
                row.getBoolean(7),
                row.getBoolean(8),
                null,
                new Position.End(row.getInt(13), row.getInt(14)));
        return new Site(
                position,
                Kind.ofLabel(texts.kind),
                texts.tier,
                row.getBoolean(9),
                texts.module,
                texts.buildId,
                (Long) row.getObject(10),
                texts.reason,
                row.getObject(12) == null ? null : new FileMapping(row.getLong(11), row.getLong(12)));
    }
}
