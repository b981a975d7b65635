package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.perf.records.ProcessChange;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the programs that hold each dump and perf map. Forked workers go on writing to their master's file, even after
 * the master has ended, so the policy may touch a file only through its last holder.
 */
final class FileHolders {
    private static final class Entry {
        final int pid;
        final FilePolicy.Role role;
        final ProcessChange.@Nullable JitDumpOpened opened;
        boolean mayChange;
        int holderCount = 1;

        Entry(int pid, FilePolicy.Role role, ProcessChange.@Nullable JitDumpOpened opened, boolean mayChange) {
            this.pid = pid;
            this.role = role;
            this.opened = opened;
            this.mayChange = mayChange;
        }
    }

    private final FilePolicy policy;
    private final Map<HeldFile, Entry> entries = new HashMap<>();

    FileHolders(FilePolicy policy) {
        this.policy = policy;
    }

    /** Unless {@code mayChange} is set, the file is only read, and the policy never hears of it. */
    void addDump(HeldFile dump, FilePolicy.Role role, ProcessChange.JitDumpOpened opened, boolean mayChange) {
        entries.put(dump, new Entry(opened.pid(), role, opened, mayChange));
    }

    void addMap(HeldFile map, int pid, boolean mayChange) {
        entries.put(map, new Entry(pid, FilePolicy.Role.MAP, null, mayChange));
    }

    /** The dump, if a relative of that process holds it. */
    @Nullable
    HeldFile find(ProcessChange.JitDumpOpened opened) {
        for (Map.Entry<HeldFile, Entry> held : entries.entrySet()) {
            ProcessChange.JitDumpOpened other = held.getValue().opened;
            if (other != null && other.isSameMappingAs(opened)) return held.getKey();
        }
        return null;
    }

    /** Adds a holder, and returns the file. */
    HeldFile share(HeldFile file) {
        entryOf(file).holderCount++;
        return file;
    }

    /** Whether what one holder has read may be given back to the disk. */
    boolean mayShrink(HeldFile file) {
        return entryOf(file).holderCount == 1 && entryOf(file).mayChange;
    }

    void letGo(HeldFile file, boolean processEnded) throws IOException {
        Entry entry = entryOf(file);
        if (--entry.holderCount > 0) return;
        entries.remove(file);
        try (file) {
            if (entry.mayChange) policy.finished(entry.pid, file, entry.role, processEnded);
        }
    }

    /** Lets go of a file that another has replaced under the same name. The policy does not hear of it. */
    void discard(HeldFile file) throws IOException {
        entryOf(file).mayChange = false;
        letGo(file, false);
    }

    private Entry entryOf(HeldFile file) {
        return requireNonNull(entries.get(file));
    }
}
