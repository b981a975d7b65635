package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;
import dev.hotline.protocol.table.TableColumns;
import org.jspecify.annotations.Nullable;

/** A unit with its root entry read, which gives meaning to the values in all its others. */
final class Unit {
    private static final int RUST = 0x1C;
    private static final int ASSEMBLY = 0x8001;

    final DebugFile file;
    final UnitHeader header;
    final Abbreviations abbreviations;
    final Entry root = new Entry();

    private @Nullable LineHeader lines;
    private @Nullable Closures closures;

    Unit(DebugFile file, UnitHeader header) {
        this.file = file;
        this.header = header;
        abbreviations = file.abbreviationsOf(header);
        readEntryAt(header.firstEntry(), root);
    }

    void readEntryAt(long offset, Entry entry) {
        Cursor in = new Cursor(file.info, offset);
        entry.read(in, abbreviations.of(in.uleb()), header);
        entry.offset = (int) offset;
    }

    boolean isRust() {
        return root.value(Attribute.LANGUAGE) == RUST;
    }

    boolean isAssembly() {
        return root.value(Attribute.LANGUAGE) == ASSEMBLY;
    }

    /** Null if the unit has no line table. */
    @Nullable
    LineHeader lines() {
        if (lines == null && root.has(Attribute.STMT_LIST)) lines = new LineHeader(this);
        return lines;
    }

    /** A reference to the file's path among the table's strings, or 0 if the attribute is absent. */
    int fileOf(Entry entry, Attribute attribute, TableColumns columns) {
        LineHeader table = entry.has(attribute) ? lines() : null;
        return table == null ? 0 : table.file(entry.value(attribute), columns);
    }

    @Nullable
    String text(Entry entry, Attribute attribute) {
        return entry.has(attribute) ? text(file.info, entry.form(attribute), entry.value(attribute)) : null;
    }

    /** Null if the text is in a file that is missing. {@code section} is where the value was read. */
    @Nullable
    String text(byte[] section, int form, long value) {
        return switch (form) {
            case Form.STRING -> new Cursor(section, value).text();
            case Form.STRP -> new Cursor(file.strings, value).text();
            case Form.LINE_STRP -> new Cursor(file.lineStrings, value).text();
            case Form.STRX, Form.STRX1, Form.STRX2, Form.STRX3, Form.STRX4 -> {
                long slot = root.value(Attribute.STR_OFFSETS_BASE) + value * header.offsetBytes();
                yield text(section, Form.STRP, new Cursor(file.stringOffsets, slot).unsigned(header.offsetBytes()));
            }
            case Form.STRP_SUP, Form.GNU_STRP_ALT ->
                file.shared == null ? null : new Cursor(file.shared.strings, value).text();
            default -> null;
        };
    }

    long address(Entry entry, Attribute attribute) {
        return entry.has(attribute) && entry.form(attribute) != Form.ADDR
                ? indexedAddress(entry.value(attribute))
                : entry.value(attribute);
    }

    long indexedAddress(long index) {
        return new Cursor(file.addresses, root.value(Attribute.ADDR_BASE) + index * Long.BYTES).u64();
    }

    Closures closures() {
        if (closures == null) closures = new Closures(this);
        return closures;
    }
}
