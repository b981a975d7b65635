package dev.hotline.formats.jfr.chunk;

import dev.hotline.files.bytes.DamagedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event's or a value's layout, as one chunk describes it. Asking for a field checks its shape, with a {@link
 * DamagedException}, so that reading it from a {@link Struct} cannot fail.
 */
public final class Type {
    /** Real structures lie two deep. */
    private static final int MAX_DEPTH = 16;

    enum Form {
        BYTE,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        TEXT,
        STRUCT
    }

    /**
     * One of a structure's fields.
     *
     * @param isKey whether it holds the key of a constant of its type
     * @param nanosPerUnit of a span of time, or 0 if that is in ticks
     */
    public record Field(int index, Type type, boolean isKey, boolean isArray, long nanosPerUnit) {}

    final long id;
    final Form form;
    final List<Field> fields = new ArrayList<>();
    final Map<Long, Integer> constantOffsetsByKey = new HashMap<>();

    private final String name;
    private final Map<String, Field> fieldsByName = new HashMap<>();
    private boolean isAllNumbers;

    Type(long id, String name) {
        this.id = id;
        this.name = name;
        form = switch (name) {
            case "boolean", "byte" -> Form.BYTE;
            case "char", "short", "int" -> Form.INT;
            case "long" -> Form.LONG;
            case "float" -> Form.FLOAT;
            case "double" -> Form.DOUBLE;
            case "java.lang.String" -> Form.TEXT;
            default -> Form.STRUCT;
        };
    }

    void add(String fieldName, Type type, boolean isKey, boolean isArray, long nanosPerUnit) {
        fields.add(new Field(fields.size(), type, isKey, isArray, nanosPerUnit));
        fieldsByName.put(fieldName, fields.getLast());
        isAllNumbers = (isAllNumbers || fields.size() == 1)
                && form == Form.STRUCT
                && !isArray
                && (isKey || type.form == Form.INT || type.form == Form.LONG);
    }

    public String name() {
        return name;
    }

    public boolean has(String fieldName) {
        return fieldsByName.containsKey(fieldName);
    }

    public Field number(String fieldName) {
        Field field = fieldsByName.get(fieldName);
        if (field != null && !field.isKey && !field.isArray && field.type.form.compareTo(Form.DOUBLE) <= 0)
            return field;
        throw lacks("number", fieldName);
    }

    /** Symbols and the names of states are structures with one text in them. */
    public Field text(String fieldName) {
        Field field = fieldsByName.get(fieldName);
        if (field != null && (isText(field) || (!field.isArray && field.type.wrapsText()))) return field;
        throw lacks("text", fieldName);
    }

    private boolean wrapsText() {
        return form == Form.STRUCT && fields.size() == 1 && isText(fields.getFirst());
    }

    private static boolean isText(Field field) {
        return !field.isArray && field.type.form == Form.TEXT;
    }

    /** The key of a structure among the constants. */
    public Field key(String fieldName) {
        Field field = fieldsByName.get(fieldName);
        if (field != null && field.isKey && !field.isArray && field.type.form == Form.STRUCT) return field;
        throw lacks("constant", fieldName);
    }

    /** A list of structures. */
    public Field array(String fieldName) {
        Field field = fieldsByName.get(fieldName);
        if (field != null && field.isArray && !field.isKey && field.type.form == Form.STRUCT) return field;
        throw lacks("list", fieldName);
    }

    private DamagedException lacks(String shape, String fieldName) {
        return new DamagedException("its type " + name + " has no " + shape + " named " + fieldName);
    }

    /** Steps over one value, and notes where each of its fields starts. */
    void skip(ChunkCursor in, int depth, int @Nullable [] fieldOffsets) {
        if (isAllNumbers && fieldOffsets == null) {
            in.skipNumbers(fields.size());
            return;
        }
        switch (form) {
            case BYTE -> in.skip(1);
            case INT, LONG -> in.number();
            case FLOAT -> in.skip(Float.BYTES);
            case DOUBLE -> in.skip(Double.BYTES);
            case TEXT -> in.skipText();
            case STRUCT -> skipFields(in, depth, fieldOffsets);
        }
    }

    private void skipFields(ChunkCursor in, int depth, int @Nullable [] fieldOffsets) {
        // Either would let a few bytes stand for endless work.
        if (depth > MAX_DEPTH || (depth > 0 && fields.isEmpty()))
            throw in.damage("the type " + name + " is empty or lies within itself");
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (fieldOffsets != null) fieldOffsets[i] = in.at();
            int count = field.isArray ? in.count() : 1;
            if (field.isKey) in.skipNumbers(count);
            else if (field.type.isAllNumbers) in.skipNumbers((long) count * field.type.fields.size());
            else for (int left = count; left > 0; left--) field.type.skip(in, depth + 1, null);
        }
    }
}
