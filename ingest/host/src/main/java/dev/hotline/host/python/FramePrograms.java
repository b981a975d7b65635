package dev.hotline.host.python;

import static dev.hotline.host.bpf.Assembler.Helper.CURRENT_IDS;
import static dev.hotline.host.bpf.Assembler.Helper.IDS_IN_NAMESPACE;
import static dev.hotline.host.bpf.Assembler.Helper.LOOK_UP;
import static dev.hotline.host.bpf.Assembler.Helper.MONOTONIC_NANOS;
import static dev.hotline.host.bpf.Assembler.Helper.READ_USER;
import static dev.hotline.host.bpf.Assembler.Helper.TAIL_CALL;
import static dev.hotline.host.bpf.Assembler.Helper.WRITE_TO_RING;
import static dev.hotline.host.bpf.Assembler.Operation.ADD;
import static dev.hotline.host.bpf.Assembler.Operation.AND;
import static dev.hotline.host.bpf.Assembler.Operation.MULTIPLY;
import static dev.hotline.host.bpf.Assembler.Operation.SHIFT_RIGHT;
import static dev.hotline.host.bpf.Assembler.Operation.SUBTRACT;
import static dev.hotline.host.bpf.Assembler.Register.R0;
import static dev.hotline.host.bpf.Assembler.Register.R1;
import static dev.hotline.host.bpf.Assembler.Register.R2;
import static dev.hotline.host.bpf.Assembler.Register.R3;
import static dev.hotline.host.bpf.Assembler.Register.R4;
import static dev.hotline.host.bpf.Assembler.Register.R6;
import static dev.hotline.host.bpf.Assembler.Register.R7;
import static dev.hotline.host.bpf.Assembler.Register.R8;
import static dev.hotline.host.bpf.Assembler.Register.R9;
import static dev.hotline.host.bpf.Assembler.Register.STACK;
import static dev.hotline.host.bpf.Assembler.Size.BYTE;
import static dev.hotline.host.bpf.Assembler.Size.INT;
import static dev.hotline.host.bpf.Assembler.Size.WORD;
import static dev.hotline.host.bpf.Assembler.Test.AT_LEAST;
import static dev.hotline.host.bpf.Assembler.Test.AT_MOST;
import static dev.hotline.host.bpf.Assembler.Test.EQUAL;
import static dev.hotline.host.bpf.Assembler.Test.UNEQUAL;

import dev.hotline.host.bpf.Assembler;
import dev.hotline.runtimes.cpython.Fingerprint;
import dev.hotline.runtimes.cpython.Layout;
import dev.hotline.runtimes.cpython.RawFrames;

/**
 * The BPF programs that copy a thread's Python frames at the instant of its sample. They only read the process.
 *
 * <p>The <em>entry</em> runs at every sample, and goes on only in a process that it has been told of. Each layout then has
 * a <em>finder</em>, which looks for the thread's state, and a <em>walker</em>. Those two do a few steps and then call
 * themselves, which keeps the verifier's work small. They build this record, which R6 points to in all of them:
 *
 * <pre>
 *  0      8        12    16      20      24                      64
 *  +------+--------+-----+-------+-------+-----------------------+-------------------+
 *  | time | thread | pid | count | isCut | the programs' own ... | {@link RawFrames} |
 *  +------+--------+-----+-------+-------+-----------------------+-------------------+
 * </pre>
 *
 * @param processes by pid: the address of {@code _PyRuntime}, the pid namespace, and the index of the finder
 * @param programs each finder, with its walker after it
 * @param slots words that remember something of a pid, a thread or a code object, until another one takes the slot
 */
record FramePrograms(int processes, int programs, int scratch, int slots, int ring) {
    static final int TIME = 0;
    static final int THREAD_ID = 8;
    static final int PID = 12;
    static final int COUNT = 16;
    static final int IS_CUT = 20;
    static final int FRAMES = 64;
    static final int RECORD_BYTES = FRAMES + RawFrames.MAX_FRAMES * RawFrames.FRAME_BYTES;

    static final int PROCESS_RUNTIME = 0;
    static final int PROCESS_NAMESPACE_DEVICE = 8;
    static final int PROCESS_NAMESPACE_INODE = 16;
    static final int PROCESS_FINDER = 24;
    static final int PROCESS_BYTES = 32;

    private static final int WAKE = 24;
    private static final int OWN_THREAD_ID = 28;
    private static final int RUNTIME = 32;

    /** The finder's next thread, and then the walker's next frame. */
    private static final int NEXT = 40;

    /** The finder's next interpreter, and then the walker's cframe. */
    private static final int OUTER = 48;

    private static final int CODE_SLOTS = 1 << 15;
    private static final int ID_SLOTS = 1 << 12;
    private static final int FIRST_PID_SLOT = CODE_SLOTS;
    private static final int FIRST_THREAD_SLOT = CODE_SLOTS + ID_SLOTS;
    static final int SLOT_COUNT = CODE_SLOTS + 2 * ID_SLOTS;

    // Places on the program's stack.
    private static final int CONTEXT = -8;
    private static final int TEMPORARY = -16;
    private static final int FRAME = TEMPORARY - Layout.FRAME_BYTES;
    private static final int FIXED = FRAME - Fingerprint.FIXED_BYTES;
    private static final int TAIL = FIXED - Fingerprint.TAIL_BYTES;

    /** The kernel allows 33 tail calls in all. */
    private static final int FRAMES_PER_CALL = 32;

    private static final int THREADS_PER_CALL = 64;
    private static final int DO_NOT_WAKE = 1;
    private static final int DO_WAKE = 2;

    /** With this result, the event still writes its own sample. */
    private static final int KEEP_SAMPLE = 1;

    /** Records have their ids as this process's own pid namespace shows them, as perf's do. */
    long[] entry(PidNamespace own) {
        Assembler code = start();
        if (own.isInitial()) {
            code.call(CURRENT_IDS);
        } else {
            askForIds(code.setWide(R1, own.device()).setWide(R2, own.inode())).load(WORD, R0, STACK, TEMPORARY);
        }
        code.store(WORD, R6, THREAD_ID, R0).store(WORD, R6, COUNT, 0).store(INT, R6, WAKE, DO_NOT_WAKE);
        code.call(MONOTONIC_NANOS).store(WORD, R6, TIME, R0);
        code.setMap(R1, processes).set(R2, R6, PID).call(LOOK_UP).jumpIf(R0, EQUAL, 0, "unknown");

        code.set(R7, R0, 0).load(WORD, R1, R7, PROCESS_RUNTIME).store(WORD, R6, RUNTIME, R1);
        askForIds(code.load(WORD, R1, R7, PROCESS_NAMESPACE_DEVICE).load(WORD, R2, R7, PROCESS_NAMESPACE_INODE));
        code.load(INT, R1, STACK, TEMPORARY).store(INT, R6, OWN_THREAD_ID, R1);
        code.store(WORD, R6, NEXT, 0).store(WORD, R6, OUTER, 0);
        tailCall(code.load(INT, R3, R7, PROCESS_FINDER)).jump("end");

        // A new Python should not wait for the reader's next round. It is woken at a process's 1st, 2nd, 4th ...
        // sample.
        slotOf(code.label("unknown").load(INT, R1, R6, PID), FIRST_PID_SLOT, ID_SLOTS, "end");
        code.load(INT, R1, R6, PID).load(INT, R2, R0, 0).load(INT, R3, R0, 4).jumpIf(R1, EQUAL, R2, "count");
        code.store(INT, R0, 0, R1).set(R3, 0);
        code.label("count")
                .set(R2, R3, 1)
                .store(INT, R0, 4, R2)
                .apply(AND, R2, R3)
                .jumpIf(R2, UNEQUAL, 0, "end");
        code.setMap(R1, ring).set(R2, R6, 0).set(R3, FRAMES).set(R4, DO_WAKE).call(WRITE_TO_RING);
        return finish(code);
    }

    /** R7 is a thread's state, R8 the next interpreter, and R9 the steps that are left. */
    long[] finder(Layout layout, int ownIndex) {
        Layout.Threads at = layout.threads();
        Assembler code = start().load(WORD, R7, R6, NEXT).load(WORD, R8, R6, OUTER);
        code.jumpIf(R7, UNEQUAL, 0, "search").jumpIf(R8, UNEQUAL, 0, "search");
        slotOf(code.load(INT, R1, R6, THREAD_ID), FIRST_THREAD_SLOT, ID_SLOTS, "end")
                .load(WORD, R7, R0, 0);
        jumpIfFound(code, at, "start");
        readWord(code.load(WORD, R8, R6, RUNTIME), R8, R8, at.firstInterpreter())
                .set(R7, 0);

        code.label("search").set(R9, THREADS_PER_CALL);
        code.label("step").jumpIf(R7, UNEQUAL, 0, "thread").jumpIf(R8, EQUAL, 0, "end");
        readWord(code, R7, R8, at.first());
        readWord(code, R8, R8, at.nextInterpreter()).jump("next");
        jumpIfFound(code.label("thread"), at, "other");
        readWord(code, R7, R7, at.next());
        code.label("next").apply(SUBTRACT, R9, 1).jumpIf(R9, UNEQUAL, 0, "step");
        code.store(WORD, R6, NEXT, R7).store(WORD, R6, OUTER, R8).jumpIf(R7, UNEQUAL, 0, "again");
        code.jumpIf(R8, EQUAL, 0, "end");
        tailCall(code.label("again").set(R3, ownIndex)).jump("end");

        slotOf(code.label("found").load(INT, R1, R6, THREAD_ID), FIRST_THREAD_SLOT, ID_SLOTS, "end");
        tailCall(code.store(WORD, R0, 0, R7).set(R3, ownIndex + 1));
        return finish(code);
    }

    /** The state in R7 must have the thread's id and a frame. A thread that C has started gets a new state for each call. */
    private static void jumpIfFound(Assembler code, Layout.Threads at, String otherwise) {
        readWord(code, R0, R7, at.id()).load(INT, R1, R6, OWN_THREAD_ID).jumpIf(R0, UNEQUAL, R1, otherwise);
        readWord(code, R0, R7, at.frame());
        if (at.frameInC() != Layout.NONE) readWord(code.store(WORD, R6, OUTER, R0), R0, R0, at.frameInC());
        code.store(WORD, R6, NEXT, R0).jumpIf(R0, UNEQUAL, 0, "found").label(otherwise);
    }

    /** R7 is the next frame and then its fingerprint, R8 its place in the record, and R9 the steps that are left. */
    long[] walker(Layout layout, int ownIndex) {
        Layout.Frame at = layout.frame();
        Assembler code = start().load(WORD, R7, R6, NEXT).set(R9, FRAMES_PER_CALL);
        code.label("step").load(INT, R1, R6, COUNT).jumpIf(R1, AT_LEAST, RawFrames.MAX_FRAMES, "cut");
        code.apply(MULTIPLY, R1, RawFrames.FRAME_BYTES).set(R8, R6, FRAMES).apply(ADD, R8, R1);
        read(code.set(R3, R7, 0), FRAME, Layout.FRAME_BYTES).jumpIf(R0, UNEQUAL, 0, "cut");
        code.store(WORD, R8, RawFrames.CODE, 0).store(WORD, R8, RawFrames.STACK_ADDRESS, 0);
        if (layout.hasShims()) {
            code.load(BYTE, R1, STACK, FRAME + at.owner()).jumpIf(R1, AT_MOST, Layout.FIRST_SHIM_OWNER - 1, "code");
            code.store(WORD, R8, RawFrames.STACK_ADDRESS, R7).jump("next");
        } else {
            code.load(BYTE, R1, STACK, FRAME + Layout.IS_ENTRY).jumpIf(R1, EQUAL, 0, "code");
            code.load(WORD, R7, R6, OUTER).store(WORD, R8, RawFrames.STACK_ADDRESS, R7);
            readWord(code, R7, R7, Layout.PREVIOUS_C_FRAME).store(WORD, R6, OUTER, R7);
        }
        code.label("code").load(WORD, R1, STACK, FRAME + at.instruction()).store(WORD, R8, RawFrames.INSTRUCTION, R1);
        code.load(WORD, R7, STACK, FRAME + at.code())
                .apply(AND, R7, ~Layout.TAG_BITS)
                .store(WORD, R8, RawFrames.CODE, R7);
        addFingerprint(code, layout);
        wakeIfNew(code.store(WORD, R8, RawFrames.FINGERPRINT, R7));

        code.label("next").load(INT, R1, R6, COUNT).apply(ADD, R1, 1).store(INT, R6, COUNT, R1);
        code.load(WORD, R7, STACK, FRAME + at.previous()).jumpIf(R7, EQUAL, 0, "send");
        code.apply(SUBTRACT, R9, 1).jumpIf(R9, UNEQUAL, 0, "step");
        tailCall(code.store(WORD, R6, NEXT, R7).set(R3, ownIndex));

        code.label("cut").store(INT, R6, IS_CUT, 1);
        code.label("send").load(INT, R3, R6, COUNT).jumpIf(R3, AT_LEAST, RawFrames.MAX_FRAMES + 1, "end");
        code.apply(MULTIPLY, R3, RawFrames.FRAME_BYTES).apply(ADD, R3, FRAMES);
        code.setMap(R1, ring).set(R2, R6, 0).load(INT, R4, R6, WAKE).call(WRITE_TO_RING);
        return finish(code);
    }

    /** As {@link Fingerprint} does. R7 starts as the code object's address. */
    private static void addFingerprint(Assembler code, Layout layout) {
        int fixedStart = Fingerprint.fixedStart(layout);
        read(code.set(R3, R7, fixedStart), FIXED, Fingerprint.FIXED_BYTES);
        addWords(code, FIXED, Fingerprint.FIXED_BYTES);
        for (Fingerprint.Text text : Fingerprint.textsOf(layout)) {
            int pointer = FIXED + text.pointer() - fixedStart;
            readWord(
                    code.load(WORD, R3, STACK, pointer),
                    R2,
                    R3,
                    layout.objects().length());
            code.apply(MULTIPLY, R7, Fingerprint.MULTIPLIER).apply(ADD, R7, R2);
            for (int word = 0; word < Fingerprint.TAIL_BYTES; word += Long.BYTES)
                code.store(WORD, STACK, TAIL + word, 0);
            code.load(WORD, R3, STACK, pointer).apply(ADD, R3, text.content()).apply(ADD, R3, R2);
            code.jumpIf(R2, AT_MOST, Fingerprint.TAIL_BYTES, "short" + pointer).set(R2, Fingerprint.TAIL_BYTES);
            code.label("short" + pointer)
                    .apply(SUBTRACT, R3, R2)
                    .set(R1, STACK, TAIL)
                    .call(READ_USER);
            addWords(code, TAIL, Fingerprint.TAIL_BYTES);
        }
    }

    private static void addWords(Assembler code, int place, int sizeBytes) {
        for (int word = 0; word < sizeBytes; word += Long.BYTES) {
            code.apply(MULTIPLY, R7, Fingerprint.MULTIPLIER);
            code.load(WORD, R1, STACK, place + word).apply(ADD, R7, R1);
        }
    }

    /** A code object may not live long, and its process neither, so the reader is woken for one that it has not seen. */
    private void wakeIfNew(Assembler code) {
        code.load(INT, R1, R6, PID).apply(ADD, R7, R1).apply(MULTIPLY, R7, Fingerprint.MULTIPLIER);
        slotOf(code.set(R1, R7, 0).apply(SHIFT_RIGHT, R1, 32), 0, CODE_SLOTS, "next");
        code.load(WORD, R1, R0, 0)
                .jumpIf(R1, EQUAL, R7, "next")
                .store(WORD, R0, 0, R7)
                .store(INT, R6, WAKE, DO_WAKE);
    }

    private Assembler start() {
        Assembler code = new Assembler().store(WORD, STACK, CONTEXT, R1).store(WORD, STACK, TEMPORARY, 0);
        code.setMap(R1, scratch).set(R2, STACK, TEMPORARY).call(LOOK_UP);
        return code.jumpIf(R0, EQUAL, 0, "end").set(R6, R0, 0);
    }

    private static long[] finish(Assembler code) {
        return code.label("end").exitWith(KEEP_SAMPLE).finish();
    }

    /** For the namespace in R1 and R2. It leaves the thread's id and then the pid in the temporary word. */
    private static Assembler askForIds(Assembler code) {
        return code.set(R3, STACK, TEMPORARY)
                .set(R4, Long.BYTES)
                .call(IDS_IN_NAMESPACE)
                .jumpIf(R0, UNEQUAL, 0, "end");
    }

    /** To the program whose index is in R3. It comes back only if no more such calls are allowed. */
    private Assembler tailCall(Assembler code) {
        return code.load(WORD, R1, STACK, CONTEXT).setMap(R2, programs).call(TAIL_CALL);
    }

    /** Points R0 at the slot for the number in R1. */
    private Assembler slotOf(Assembler code, int firstSlot, int slotCount, String ifNone) {
        code.apply(AND, R1, slotCount - 1).apply(ADD, R1, firstSlot).store(WORD, STACK, TEMPORARY, R1);
        return code.setMap(R1, slots).set(R2, STACK, TEMPORARY).call(LOOK_UP).jumpIf(R0, EQUAL, 0, ifNone);
    }

    /** From the address in R3 to the stack. On failure R0 is not 0, and the place is filled with zeros. */
    private static Assembler read(Assembler code, int place, int sizeBytes) {
        return code.set(R1, STACK, place).set(R2, sizeBytes).call(READ_USER);
    }

    private static Assembler readWord(Assembler code, Assembler.Register target, Assembler.Register base, int offset) {
        return read(code.set(R3, base, offset), TEMPORARY, Long.BYTES).load(WORD, target, STACK, TEMPORARY);
    }
}
