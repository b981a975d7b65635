package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;

/** The attributes of the debugging entry that was read last. One object serves a whole walk. */
final class Entry {
    private static final int SLOTS = Attribute.values().length;

    /** Where it starts. Whoever reads it sets this. */
    int offset;

    private final long[] values = new long[SLOTS];
    private final int[] forms = new int[SLOTS];
    private int presentSlots;

    /** The cursor is past the entry's code, and ends past the entry. */
    void read(Cursor in, Abbreviations.Shape shape, UnitHeader unit) {
        presentSlots = 0;
        int[] fields = shape.fields;
        for (int field = 0; field < fields.length; field += 3) {
            int slot = fields[field];
            int form = fields[field + 1] == Form.INDIRECT ? (int) in.uleb() : fields[field + 1];
            values[slot] = form == Form.IMPLICIT_CONST
                    ? fields[field + 2]
                    : Form.read(in, form, unit.offsetBytes(), unit.version());
            forms[slot] = form;
            presentSlots |= 1 << slot;
        }
    }

    boolean has(Attribute attribute) {
        return (presentSlots & (1 << attribute.slot())) != 0;
    }

    /** 0 if it is absent. */
    long value(Attribute attribute) {
        return has(attribute) ? values[attribute.slot()] : 0;
    }

    int form(Attribute attribute) {
        return forms[attribute.slot()];
    }
}
