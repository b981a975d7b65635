package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The shapes of a unit's entries, by their codes. */
final class Abbreviations {
    /** Far above the few thousand that a compiler or dwz makes. */
    private static final int MAX_CODE = 1 << 20;

    private static final int MAX_ATTRIBUTES = 256;

    static final class Shape {
        final int tag;
        final boolean hasChildren;
        /** For each attribute: its {@link Attribute#slot}, its form, and the constant that the form may imply. */
        final int[] fields;
        /** The size of its attributes together, or {@link Form#VARIABLE} if that is not fixed. */
        final int sizeBytes;

        Shape(int tag, boolean hasChildren, int[] fields, int sizeBytes) {
            this.tag = tag;
            this.hasChildren = hasChildren;
            this.fields = fields;
            this.sizeBytes = sizeBytes;
        }
    }

    private @Nullable Shape[] shapes = new Shape[16];

    /** (code, tag, u8 hasChildren, (attribute, form [, constant]) ... 0, 0) ... 0 */
    Abbreviations(byte[] section, UnitHeader unit) {
        Cursor in = new Cursor(section, unit.abbreviationsOffset());
        int[] fields = new int[3 * MAX_ATTRIBUTES];
        for (long code = in.uleb(); code != 0; code = in.at() < section.length ? in.uleb() : 0) {
            if (code < 0 || code >= MAX_CODE) throw new DamagedException("it has an abbreviation numbered " + code);
            int tag = (int) in.uleb();
            boolean hasChildren = in.u8() != 0;
            int size = 0;
            int sizeBytes = 0;
            for (long attribute = in.uleb(), form = in.uleb();
                    attribute != 0;
                    attribute = in.uleb(), form = in.uleb()) {
                if (size == fields.length)
                    throw new DamagedException("an entry has over " + MAX_ATTRIBUTES + " attributes");
                fields[size++] = Attribute.ofCode(attribute).slot();
                fields[size++] = (int) form;
                fields[size++] = form == Form.IMPLICIT_CONST ? (int) in.sleb() : 0;
                int formBytes = Form.sizeBytes((int) form, unit.offsetBytes(), unit.version());
                sizeBytes = sizeBytes == Form.VARIABLE || formBytes == Form.VARIABLE
                        ? Form.VARIABLE
                        : sizeBytes + formBytes;
            }
            if (code >= shapes.length) shapes = Arrays.copyOf(shapes, 2 * (int) code);
            shapes[(int) code] = new Shape(tag, hasChildren, Arrays.copyOf(fields, size), sizeBytes);
        }
    }

    Shape of(long code) {
        Shape shape = code > 0 && code < shapes.length ? shapes[(int) code] : null;
        if (shape == null) throw new DamagedException("an entry has the unknown abbreviation " + code);
        return shape;
    }
}
