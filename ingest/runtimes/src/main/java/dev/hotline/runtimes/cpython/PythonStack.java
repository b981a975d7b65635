package dev.hotline.runtimes.cpython;

import dev.hotline.runtimes.CodeEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A thread's Python frames, the innermost first. They come in <em>runs</em>: each call from C into the interpreter starts
 * one, and one native frame executes all of it.
 */
public final class PythonStack {
    /** The frames up to {@code endFrame}, whose native frame holds {@code stackAddress} among its variables. */
    public record Run(int endFrame, long stackAddress) {}

    /** The addresses of the interpreter's own machine code, and whether it may generate more. */
    public record Interpreter(long address, long endAddress, boolean mayHaveJit) {
        public boolean holds(long codeAddress) {
            return codeAddress >= address && codeAddress < endAddress;
        }
    }

    public final Interpreter interpreter;
    private final List<CodeEntry> entries = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long[] addresses = new long[16];
    private boolean isCut;

    public PythonStack(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    public void add(CodeEntry entry, long offset) {
        if (depth() == addresses.length) addresses = Arrays.copyOf(addresses, 2 * depth());
        addresses[depth()] = entry.address + offset;
        entries.add(entry);
    }

    /** A call that has not come to its first frame yet is no run. */
    public void endRun(long stackAddress) {
        if (depth() > (runs.isEmpty() ? 0 : runs.getLast().endFrame)) runs.add(new Run(depth(), stackAddress));
    }

    public void markCut() {
        isCut = true;
    }

    public int depth() {
        return entries.size();
    }

    public long address(int frame) {
        return addresses[frame];
    }

    /** Each frame's. */
    public List<CodeEntry> entries() {
        return entries;
    }

    /** In a stack that is cut, the outermost frames may belong to none. */
    public List<Run> runs() {
        return runs;
    }

    public boolean isCut() {
        return isCut;
    }
}
