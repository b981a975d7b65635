package dev.hotline.perf.track;

import dev.hotline.binaries.unwind.Unwinder;
import dev.hotline.model.Limits;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.PythonStack;
import java.util.List;

/**
 * Puts Python's frames in the place of the interpreter's. Each run of them replaces the native frame that executes it, which
 * is known by the stack that it covers, and so needs no symbol.
 *
 * <p>What the innermost Python frame has called is kept whole. Further out, the interpreter's own frames only lead from one
 * Python frame to the next, and are left out.
 */
final class MixedStack {
    private final StackSample sample;
    private final PythonStack python;
    private final Unwinder unwinder;
    private final LiveCode mappings;
    private final long[] merged;
    private int depth;
    private int nextPythonFrame;

    /** The depth just after the outermost Python frame so far. */
    private int pythonEndDepth;

    /** Whether generated code, with no extension outside it, was passed since the last run. */
    private boolean mayBeInJit;

    /** The unwinder has just found the sample's frames. */
    MixedStack(StackSample sample, PythonStack python, Unwinder unwinder, LiveCode mappings) {
        this.sample = sample;
        this.python = python;
        this.unwinder = unwinder;
        this.mappings = mappings;
        merged = new long[sample.depth() + python.depth()];
    }

    StackSample merge() {
        if (python.depth() == 0) return sample;
        List<PythonStack.Run> runs = python.runs();
        int nextRun = 0;
        int frame = 0;
        for (; frame < sample.depth() && sample.address(frame) < 0; frame++) merged[depth++] = sample.address(frame);
        for (; frame < unwinder.copiedDepth() && nextRun < runs.size(); frame++) {
            if (unwinder.frameHolds(frame, runs.get(nextRun).stackAddress())) {
                addPythonUpTo(runs.get(nextRun++).endFrame());
                // Under `python -X perf`, a trampoline that bears the function's name calls the interpreter.
                if (frame + 1 < sample.depth() && isGenerated(sample.address(frame + 1))) frame++;
            } else {
                addNative(sample.address(frame));
            }
        }
        if (nextPythonFrame == python.depth()) return withOuterFrames(frame);
        // The native stack is whole and has no place for the run, so the frames are not this stack's.
        if (nextRun < runs.size() && !sample.isCut() && frame == sample.depth()) return result(true);
        // The copy has ended first, or Python's own stack was cut.
        addPythonUpTo(python.depth());
        return result(sample.isCut() || python.isCut() || !onlyStarts(frame));
    }

    private boolean isInterpreter(int frame) {
        return python.interpreter.holds(sample.address(frame));
    }

    private boolean isGenerated(long address) {
        ProcessChange.Mapping mapping = address < 0 ? null : mappings.mappingOf(address);
        return mapping != null && mapping.mayHoldGeneratedCode();
    }

    private void addNative(long address) {
        boolean isInterpreter = python.interpreter.holds(address);
        if (!isInterpreter) mayBeInJit = isGenerated(address) && python.interpreter.mayHaveJit();
        if (!isInterpreter || nextPythonFrame == 0) merged[depth++] = address;
    }

    /** The JIT's code leaves the frame at the instruction where it took over, so that one's line would be wrong. */
    private void addPythonUpTo(int endFrame) {
        if (mayBeInJit) {
            while (depth > pythonEndDepth && isGenerated(merged[depth - 1])) depth--;
            merged[depth++] = python.entries().get(nextPythonFrame++).address;
        }
        while (nextPythonFrame < endFrame) merged[depth++] = python.address(nextPythonFrame++);
        pythonEndDepth = depth;
        mayBeInJit = false;
    }

    /** Every Python frame has its place. If the rest only starts the process or the thread, it is left out. */
    private StackSample withOuterFrames(int firstFrame) {

        if (!onlyStarts(firstFrame)) {
            for (int frame = firstFrame; frame < sample.depth(); frame++) addNative(sample.address(frame));
        }
        return result(sample.isCut() || python.isCut());
    }

    private boolean onlyStarts(int firstFrame) {
        for (int frame = firstFrame; frame < sample.depth(); frame++) {
            // The program's own file may be no more than an entry point, with the interpreter in a library.
            boolean isRoot = frame == sample.depth() - 1 && !sample.isCut();
            if (!isRoot && !isInterpreter(frame) && !ProgramStacks.isLibc(mappings.mappingOf(sample.address(frame))))
                return false;
        }
        return true;
    }

    private StackSample result(boolean isCut) {
        return sample.withStack(
                merged, Math.min(depth, Limits.MAX_STACK_DEPTH), isCut || depth > Limits.MAX_STACK_DEPTH);
    }
}
