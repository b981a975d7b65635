package dev.hotline.runtimes.cpython;

import static java.util.Objects.requireNonNull;

import dev.hotline.runtimes.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A thread's frames as they are taken from its memory, by the BPF program or by {@link #read}.
 *
 * <pre>
 *  0      8             16            24               The code is 0 for a shim. The stack's address is 0
 *  +------+-------------+-------------+--------------+ unless the frame ends a run.
 *  | code | instruction | fingerprint | stackAddress |
 *  +------+-------------+-------------+--------------+
 * </pre>
 */
public final class RawFrames {
    public static final int CODE = 0;
    public static final int INSTRUCTION = 8;
    public static final int FINGERPRINT = 16;
    public static final int STACK_ADDRESS = 24;
    public static final int FRAME_BYTES = 32;

    /** About Python's own limit of recursion. */
    public static final int MAX_FRAMES = 960;

    private static final int MAX_THREADS = 2048;

    private RawFrames() {}

    /** Names the frames from the buffer's position to its limit. */
    public static PythonStack resolve(ByteBuffer frames, CodeObjects code, PythonStack.Interpreter interpreter) {
        PythonStack stack = new PythonStack(interpreter);
        for (int at = frames.position(); at + FRAME_BYTES <= frames.limit(); at += FRAME_BYTES) {
            long address = frames.getLong(at + CODE);
            if (address != 0)
                code.addFrame(address, frames.getLong(at + FINGERPRINT), frames.getLong(at + INSTRUCTION), stack);
            long stackAddress = frames.getLong(at + STACK_ADDRESS);
            if (stackAddress != 0) stack.endRun(stackAddress);
        }
        return stack;
    }

    /** The state of the thread that the process knows by that id, or 0 if that thread is in no Python code. */
    public static long findThread(Layout layout, Memory memory, long runtime, int ownThreadId, long lastFound) {
        if (lastFound != 0 && runsPython(layout, memory, lastFound, ownThreadId)) return lastFound;
        Layout.Threads at = layout.threads();
        long interpreter = memory.wordAt(runtime + at.firstInterpreter());
        long thread = 0;
        for (int steps = 0; steps < MAX_THREADS && (thread != 0 || interpreter != 0); steps++) {
            if (thread == 0) {
                thread = memory.wordAt(interpreter + at.first());
                interpreter = memory.wordAt(interpreter + at.nextInterpreter());
            } else if (runsPython(layout, memory, thread, ownThreadId)) {
                return thread;
            } else {
                thread = memory.wordAt(thread + at.next());
            }
        }
        return 0;
    }

    private static boolean runsPython(Layout layout, Memory memory, long thread, int ownThreadId) {
        return memory.wordAt(thread + layout.threads().id()) == ownThreadId && innermost(layout, memory, thread) != 0;
    }

    private static long innermost(Layout layout, Memory memory, long thread) {
        Layout.Threads at = layout.threads();
        long frame = memory.wordAt(thread + at.frame());
        return at.frameInC() == Layout.NONE ? frame : memory.wordAt(frame + at.frameInC());
    }

    /** The thread must not run meanwhile, or the frames may be of several moments. The result has no runs. */
    public static PythonStack read(
            Layout layout, Memory memory, long thread, CodeObjects code, PythonStack.Interpreter interpreter) {
        Layout.Frame at = layout.frame();
        PythonStack stack = new PythonStack(interpreter);
        List<ByteBuffer> frames = new ArrayList<>();
        long frame = innermost(layout, memory, thread);
        for (int count = 0; frame != 0; count++) {
            ByteBuffer fields = memory.read(frame, Layout.FRAME_BYTES);
            if (count == MAX_FRAMES || fields.limit() < Layout.FRAME_BYTES) {
                stack.markCut();
                break;
            }
            if (!layout.hasShims() || (fields.get(at.owner()) & 0xFF) < Layout.FIRST_SHIM_OWNER) frames.add(fields);
            frame = fields.getLong(at.previous());
        }
        Map<Long, CodeObjects.Glance> glances = new HashMap<>();
        for (ByteBuffer fields : frames)
            glances.computeIfAbsent(fields.getLong(at.code()) & ~Layout.TAG_BITS, code::glanceAt);
        // The JIT's code for any of them may be running, which does not move the innermost frame's instruction on.
        boolean knowsInstruction = glances.values().stream().noneMatch(CodeObjects.Glance::hasJitCode);
        for (ByteBuffer fields : frames) {
            long address = fields.getLong(at.code()) & ~Layout.TAG_BITS;
            long instruction = knowsInstruction ? fields.getLong(at.instruction()) : 0;
            code.addFrame(address, requireNonNull(glances.get(address)).fingerprint(), instruction, stack);
            knowsInstruction = true;
        }
        return stack;
    }
}
