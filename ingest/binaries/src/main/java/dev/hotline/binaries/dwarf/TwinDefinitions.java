package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.dwarf.Functions.Facts;
import dev.hotline.binaries.nativetable.SharedCode;
import dev.hotline.binaries.nativetable.SharedCode.Definition;
import org.agrona.collections.Long2LongHashMap;

/**
 * Tells {@link SharedCode} of the functions that may have been folded together. Each keeps its definition: with no
 * address under lld, mold and GCC, and with the address of the code under gold.
 */
final class TwinDefinitions {
    private static final int DECLARED_INLINE = 2;
    private static final long NO_ENTRY = -1;

    private final Functions functions;
    private final SharedCode shared;
    private final Long2LongHashMap firstEntryByRange = new Long2LongHashMap(NO_ENTRY);
    private final Entry firstEntry = new Entry();

    TwinDefinitions(Functions functions, SharedCode shared) {
        this.functions = functions;
        this.shared = shared;
    }

    /** For each function's entry, with the offset of its code if it has any. */
    void noteFunction(Unit unit, Entry entry, int codeOffset) {
        if (entry.has(Attribute.DECLARATION) || !shared.mayHold(codeOffset)) return;
        if (shared.asksFor(functions.factsOf(unit, entry, /* withPath= */ false).symbolName()))
            define(unit, entry, functions.factsOf(unit, entry, /* withPath= */ true));
    }

    /** For each range of a function's code. gold drops the symbol of a local function that it folds, so only this shows it. */
    void noteRange(Unit unit, Entry entry, int start, int end) {
        if (start >= end || unit.isAssembly()) return;
        long firstOffset = firstEntryByRange.putIfAbsent((long) start << Integer.SIZE | end, entry.offset);
        if (firstOffset == NO_ENTRY) return;
        Unit firstUnit = unit.file.unitHolding(firstOffset);
        firstUnit.readEntryAt(firstOffset, firstEntry);
        Facts first = functions.factsOf(firstUnit, firstEntry, /* withPath= */ true);
        Facts second = functions.factsOf(unit, entry, /* withPath= */ true);
        String firstName = first.symbolName();
        String secondName = second.symbolName();
        if (firstName == null || secondName == null) return;
        // Every unit that uses an inline function describes the one copy that is kept.
        if (firstName.equals(secondName) && (second.isExternal() || first.equals(second))) return;
        shared.addCandidates(firstName, secondName, start, end);
        define(firstUnit, firstEntry, first);
        define(unit, entry, second);
    }

    private void define(Unit unit, Entry entry, Facts facts) {
        String name = facts.symbolName();
        if (name == null || facts.line() == 0) return;
        Definition kind = unit.isRust()
                ? Definition.RUST
                : entry.value(Attribute.INLINE) >= DECLARED_INLINE ? Definition.INLINE : Definition.ORDINARY;
        shared.define(name, facts.path(), facts.line(), kind);
    }
}
