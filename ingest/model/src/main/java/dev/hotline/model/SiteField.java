package dev.hotline.model;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a {@link Site}, as topics, tables and outputs name and spell them. They stand in the order of a row of
 * {@code hotline.lines}. A value is null where it is unknown.
 */
public enum SiteField {
    FILE(Type.TEXT),
    LINE(Type.INT),
    COLUMN(Type.INT),
    END_LINE(Type.INT),
    END_COLUMN(Type.INT),
    BYTECODE_INDEX(Type.INT),
    FUNCTION(Type.TEXT),
    FUNCTION_FILE(Type.TEXT),
    FUNCTION_LINE(Type.INT),
    FUNCTION_COLUMN(Type.INT),
    KIND(Type.TEXT),
    TIER(Type.TEXT),
    HIDDEN(Type.FLAG),
    INFERRED(Type.FLAG),
    UNCERTAIN(Type.FLAG),
    MODULE(Type.TEXT),
    BUILD_ID(Type.TEXT),
    /** In hexadecimal, since JSON readers round numbers above 2^53. */
    OFFSET(Type.TEXT),
    MAPPING_OFFSET(Type.LONG),
    MAPPING_SIZE(Type.LONG),
    REASON(Type.TEXT);

    /** A value is a {@link String}, an {@link Integer}, a {@link Long} or a {@link Boolean}. */
    public enum Type {
        TEXT,
        INT,
        LONG,
        FLAG
    }

    public static final List<SiteField> ALL = List.of(values());

    private final String label = name().toLowerCase(Locale.ROOT);
    private final Type type;

    SiteField(Type type) {
        this.type = type;
    }

    public String label() {
        return label;
    }

    public Type type() {
        return type;
    }

    public @Nullable Object of(Site site) {
        Position at = site.position();
        return switch (this) {
            case FILE -> at.file();
            case LINE -> at.line();
            case COLUMN -> at.column();
            case END_LINE -> at.end() == null ? null : (Integer) at.end().line();
            case END_COLUMN -> at.end() == null ? null : (Integer) at.end().column();
            case BYTECODE_INDEX -> at.bytecodeIndex();
            case FUNCTION -> at.function().name();
            case FUNCTION_FILE -> at.function().file();
            case FUNCTION_LINE -> at.function().line();
            case FUNCTION_COLUMN -> at.function().column();
            case KIND -> site.kind().label();
            case TIER -> site.tier();
            case HIDDEN -> at.hidden();
            case INFERRED -> at.inferred();
            case UNCERTAIN -> site.uncertain();
            case MODULE -> site.module();
            case BUILD_ID -> site.buildId();
            case OFFSET -> site.offset() == null ? null : "0x" + Long.toHexString(site.offset());
            case MAPPING_OFFSET ->
                site.mapping() == null ? null : (Long) site.mapping().fileOffset();
            case MAPPING_SIZE ->
                site.mapping() == null ? null : (Long) site.mapping().sizeBytes();
            case REASON -> site.reason() == null ? null : site.reason().label();
        };
    }

    /**
     * The reverse of {@link #of}. A flag that is missing is false.
     *
     * @throws IllegalArgumentException if the offset is no number, or the reason is none that this release knows
     */
    public static Site siteOf(Map<SiteField, Object> values) {
        SourceFunction function = new SourceFunction(
                (String) values.get(FUNCTION),
                (String) values.get(FUNCTION_FILE),
                (Integer) values.get(FUNCTION_LINE),
                (Integer) values.get(FUNCTION_COLUMN));
        Position position = new Position(
                function,
                (String) values.get(FILE),
                (Integer) values.get(LINE),
                (Integer) values.get(COLUMN),
                (Integer) values.get(BYTECODE_INDEX),
                (Boolean) values.getOrDefault(HIDDEN, false),
                (Boolean) values.getOrDefault(INFERRED, false),
                null,
                new Position.End(
                        (Integer) values.getOrDefault(END_LINE, 0), (Integer) values.getOrDefault(END_COLUMN, 0)));
        return new Site(
                position,
                Kind.ofLabel((String) values.get(KIND)),
                (String) values.get(TIER),
                (Boolean) values.getOrDefault(UNCERTAIN, false),
                (String) values.get(MODULE),
                (String) values.get(BUILD_ID),
                values.get(OFFSET) instanceof String offset
                        ? (Long) Long.parseUnsignedLong(offset.replace("0x", ""), 16)
                        : null,
                values.get(REASON) instanceof String reason ? Reason.ofLabel(reason) : null,
                values.get(MAPPING_SIZE) instanceof Long sizeBytes
                        ? new FileMapping((Long) values.getOrDefault(MAPPING_OFFSET, 0L), sizeBytes)
                        : null);
    }
}
