package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.IntArrayList;

/** GCC gives a lambda's body no place in the source. The unnamed class around it has one. */
final class Closures {
    static final int NONE = -1;
    static final String BODY_NAME = "operator()";

    private final Int2IntHashMap parents = new Int2IntHashMap(NONE);

    Closures(Unit unit) {
        Entry entry = new Entry();
        IntArrayList enclosing = new IntArrayList();
        for (Cursor in = new Cursor(unit.file.info, unit.header.firstEntry()); in.at() < unit.header.end(); ) {
            int start = in.at();
            long abbreviation = in.uleb();
            if (abbreviation == 0) {
                if (!enclosing.isEmpty()) enclosing.popInt();
                continue;
            }
            Abbreviations.Shape shape = unit.abbreviations.of(abbreviation);
            entry.read(in, shape, unit.header);
            if (shape.tag == Scopes.SUBPROGRAM
                    && entry.has(Attribute.NAME)
                    && !entry.has(Attribute.DECL_LINE)
                    && !enclosing.isEmpty()) {
                parents.put(start, enclosing.getInt(enclosing.size() - 1));
            }
            if (shape.hasChildren) enclosing.addInt(start);
        }
    }

    /** The offset of the class around the function at this offset, or {@link #NONE}. */
    int around(int offset) {
        return parents.get(offset);
    }
}
