package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.nativetable.Extent;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Warning;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds a file's DWARF to a table, unit by unit. */
public final class Dwarf {

    private static final int PARTIAL_UNIT = 0x3C;
    private static final int TYPE_UNIT = 0x41;

    private Dwarf() {}

    public static boolean isIn(ElfFile file) {
        return file.section(".debug_info") != null;
    }

    /** Returns how much it could read. Throws {@link DamagedException} if a whole section cannot be read. */
    public static Extent read(
            ElfFile elf, @Nullable ElfFile shared, NativeTableBuilder table, Consumer<Warning> warnings) {
        DebugFile file = new DebugFile(elf, shared == null ? null : new DebugFile(shared, null));
        Functions functions = new Functions(file, table);
        TwinDefinitions twins = new TwinDefinitions(functions, table.shared());
        NavigableMap<Integer, String> skipped = new TreeMap<>();
        for (int start : file.lostUnits) skipped.put(start, "its header is damaged");
        int unitsRead = 0;
        boolean isSplit = false;
        for (UnitHeader header : file.headers.values()) {
            try {
                Unit unit = file.unitHolding(header.start());
                int tag = unit.abbreviations.of(new Cursor(file.info, header.firstEntry()).uleb()).tag;
                // These borrow another unit's line table for its file names, and have no code.
                if (tag == PARTIAL_UNIT || tag == TYPE_UNIT) continue;
                new UnitRows(unit, table, functions, twins).addTo(table);
                isSplit |= unit.root.has(Attribute.DWO_NAME);
                unitsRead++;
            } catch (DamagedException | IndexOutOfBoundsException e) {
                skipped.put(header.start(), DamagedException.causeOf(e));
            }
        }
        if (!skipped.isEmpty()) {
            warnings.accept(Warning.at(
                    Warning.Kind.DAMAGE,
                    elf.path(),
                    ".debug_info offset " + skipped.firstKey(),
                    "the unit is skipped, since " + skipped.firstEntry().getValue() + ". Units skipped: "
                            + skipped.size() + "; read: " + unitsRead + "."));
        }
        if (isSplit) {
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    elf.path(),
                    "its DWARF is split, so it gives lines, and inline chains are missing."
                            + " Build without -gsplit-dwarf for them."));
        }
        return unitsRead == 0 ? Extent.NONE : skipped.isEmpty() && !isSplit ? Extent.WHOLE : Extent.PART;
    }
}
