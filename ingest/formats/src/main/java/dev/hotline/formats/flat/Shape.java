package dev.hotline.formats.flat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Where a type of message has its fields in a row. The fields of its one {@code oneof} share a column. */
final class Shape {
    private static final Map<Descriptor, Shape> BY_TYPE = new ConcurrentHashMap<>();
    private static final int TYPE_BITS = 3;

    /** What one tag is followed by. {@code wireType} is that of each value, also where they are packed. */
    record Field(
            int number,
            int column,
            int wireType,
            boolean isRepeated,
            boolean isPacked,
            boolean isChoice,
            @Nullable Descriptor messageType) {}

    /** It has the number of the {@code oneof}'s field that is set, and the next column has its value. */
    static final int CHOICE_COLUMN = 0;

    /** For the elements of a repeated field that are no messages. */
    static final Shape ONE_VALUE = new Shape();

    /** By a field's number. */
    final int[] columns;

    final int width;
    private final @Nullable Field[] byTag;

    private Shape() {
        columns = new int[0];
        width = 1;
        byTag = new Field[0];
    }

    private Shape(Descriptor type) {
        if (type.getOneofs().size() > 1) throw new IllegalArgumentException(type.getName() + " has several oneofs");
        columns = new int
                [1
                        + type.getFields().stream()
                                .mapToInt(FieldDescriptor::getNumber)
                                .max()
                                .orElse(0)];
        byTag = new @Nullable Field[columns.length << TYPE_BITS];
        int columnCount = 2 * type.getOneofs().size();
        for (FieldDescriptor field : type.getFields()) {
            columns[field.getNumber()] = field.getContainingOneof() == null ? columnCount++ : CHOICE_COLUMN + 1;
            add(field, field.getLiteType().getWireType(), false);
            if (field.isPackable()) add(field, WireFormat.WIRETYPE_LENGTH_DELIMITED, true);
        }
        width = columnCount;
    }

    private void add(FieldDescriptor field, int typeInTag, boolean isPacked) {
        byTag[field.getNumber() << TYPE_BITS | typeInTag] = new Field(
                field.getNumber(),
                columns[field.getNumber()],
                field.getLiteType().getWireType(),
                field.isRepeated(),
                isPacked,
                field.getContainingOneof() != null,
                field.getJavaType() == FieldDescriptor.JavaType.MESSAGE ? field.getMessageType() : null);
    }

    static Shape of(Descriptor type) {
        return BY_TYPE.computeIfAbsent(type, Shape::new);
    }

    /** Null for a field that is unknown, or has another type than it should. */
    @Nullable
    Field fieldOf(int tag) {
        return tag >= 0 && tag < byTag.length ? byTag[tag] : null;
    }
}
