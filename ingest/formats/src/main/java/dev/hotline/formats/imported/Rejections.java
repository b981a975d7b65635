package dev.hotline.formats.imported;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The parts of a profile that were left out. A request may have a whole host's processes, and a bad one must cost only itself. */
public final class Rejections {
    private static final int MAX_LISTED = 5;

    private final Set<ImportedProcess> processes = new HashSet<>();
    private final List<BadProfileException> listed = new ArrayList<>();
    private long count;
    private boolean areAllowed;

    Rejections() {}

    /** Until this is called, the first fault refuses the whole profile. A limit that is passed always does. */
    public void allow() {
        areAllowed = true;
    }

    boolean areAllowed() {
        return areAllowed;
    }

    void add(ImportedProcess process, BadProfileException cause) {
        if (!areAllowed || cause.isTooLarge) throw cause;
        count++;
        if (processes.add(process) && listed.size() < MAX_LISTED)
            listed.add(process.describe().isEmpty() ? cause : cause.in(process.describe()));
    }

    /** Of those that lost anything. */
    public int processCount() {
        return processes.size();
    }

    void throwFirst() {
        if (!listed.isEmpty()) throw listed.getFirst();
    }

    /** A sentence, with the first fault of the first few processes. It is empty if nothing was left out. */
    public String describe() {
        if (count == 0) return "";
        return (count == 1
                        ? "A part is left out, and the rest is counted: "
                        : count + " parts are left out, and the rest is counted. Among them: ")
                + listed.stream().map(BadProfileException::getMessage).collect(Collectors.joining("; ")) + ".";
    }
}
