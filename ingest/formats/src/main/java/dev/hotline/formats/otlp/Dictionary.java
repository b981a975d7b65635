package dev.hotline.formats.otlp;

import static dev.hotline.protocol.wire.Otlp.Dictionary.ATTRIBUTES_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.FUNCTIONS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.LINKS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.LOCATIONS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.MAPPINGS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.STACKS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Dictionary.STRINGS_FIELD_NUMBER;

import dev.hotline.formats.flat.Fingerprints;
import dev.hotline.formats.flat.Flat;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ValueType;
import dev.hotline.protocol.wire.Otlp;
import org.jspecify.annotations.Nullable;

/** The tables that all of a message's profiles refer to, by checked indexes. */
final class Dictionary {
    /** For what is decoded from an entry and kept, beside its text. */
    private static final int HEAP_BYTES_PER_ENTRY = 64;

    private final Flat tables;
    private final ImportedProfile profile;
    private final @Nullable String[] strings;
    private final long[] stringFingerprints;

    Dictionary(Flat tables, ImportedProfile profile) {
        this.tables = tables;
        this.profile = profile;
        strings = new @Nullable String[reserve(STRINGS_FIELD_NUMBER)];
        stringFingerprints = new long[strings.length];
    }

    /** Counts the heap for something that is kept of each of the table's entries, and returns how many there may be. */
    int reserve(int table) {
        int count = Math.max(1, tables.sizeOf(table));
        profile.countHeap((long) HEAP_BYTES_PER_ENTRY * count);
        return count;
    }

    /** Index 0 stands for none, even in an empty table. */
    private int checked(int table, int index, String what) {
        if (index < 0 || (index > 0 && index >= tables.sizeOf(table)))
            throw new BadProfileException("the dictionary has no " + what + " " + index);
        return index;
    }

    private Flat at(int table, int index, String what) {
        return tables.messageAt(table, checked(table, index, what));
    }

    String string(int index) {
        String text = strings[checked(STRINGS_FIELD_NUMBER, index, "string")];
        if (text == null) strings[index] = text = tables.textAt(STRINGS_FIELD_NUMBER, index);
        return text;
    }

    int sizeOfString(int index) {
        return tables.sizeAt(STRINGS_FIELD_NUMBER, checked(STRINGS_FIELD_NUMBER, index, "string"));
    }

    /** Returns the fingerprint with that string after it. */
    long withString(long fingerprint, int index) {
        if (stringFingerprints[checked(STRINGS_FIELD_NUMBER, index, "string")] == 0)
            stringFingerprints[index] = tables.fingerprintAt(STRINGS_FIELD_NUMBER, index);
        return Fingerprints.with(fingerprint, stringFingerprints[index]);
    }

    ValueType type(Flat type) {
        return new ValueType(
                string(type.int32(Otlp.ValueType.NAME_STRING_FIELD_NUMBER)),
                string(type.int32(Otlp.ValueType.UNIT_STRING_FIELD_NUMBER)));
    }

    Flat stack(int index) {
        return at(STACKS_FIELD_NUMBER, index, "stack");
    }

    Flat location(int index) {
        return at(LOCATIONS_FIELD_NUMBER, index, "location");
    }

    Flat function(int index) {
        return at(FUNCTIONS_FIELD_NUMBER, index, "function");
    }

    Flat mapping(int index) {
        return at(MAPPINGS_FIELD_NUMBER, index, "mapping");
    }

    Flat attribute(int index) {
        return at(ATTRIBUTES_FIELD_NUMBER, index, "attribute");
    }

    Flat link(int index) {
        return at(LINKS_FIELD_NUMBER, index, "link");
    }
}
