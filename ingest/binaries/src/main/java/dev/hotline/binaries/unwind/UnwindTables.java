package dev.hotline.binaries.unwind;

import dev.hotline.binaries.elf.ElfFile;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;

/** Gives all the programs that map one build the same table. For use by one thread. */
public final class UnwindTables {
    /** The references are weak, since a table keeps its file mapped, and with that a deleted file's space in use. */
    private final Map<String, WeakReference<UnwindTable>> byBuildId = new HashMap<>();

    public UnwindTable of(String buildId, ElfFile binary) {
        WeakReference<UnwindTable> reference = byBuildId.get(buildId);
        UnwindTable table = reference == null ? null : reference.get();
        if (table != null) return table;
        byBuildId.values().removeIf(each -> each.refersTo(null));
        table = new UnwindTable(binary, binary);
        byBuildId.put(buildId, new WeakReference<>(table));
        return table;
    }
}
