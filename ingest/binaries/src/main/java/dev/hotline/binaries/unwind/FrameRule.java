package dev.hotline.binaries.unwind;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How to get from the registers at one address to those of its caller. The <em>frame's address</em> is what DWARF calls
 * the CFA: the stack pointer just before the call.
 */
public final class FrameRule {
    enum Kind {
        /** The other fields say how. */
        STATED,
        /** The code is known to keep a frame pointer. */
        FRAME_POINTER,
        /** The same on the stacks that Go and Erlang make themselves, which end at a frame pointer of 0. */
        OWN_STACK,
        /** Go's code before it has made a frame, or in a function that makes none. */
        GO_WITHOUT_FRAME,
        /** Nothing is known, so the frame pointer may skip a caller, or be none at all. */
        UNKNOWN,
        /** Generated code in CPython, whose trampolines keep a frame pointer only in later releases. */
        CPYTHON,
        /** A few instructions that no table describes, such as those that the compiler adds for a library's start and end. */
        STUB,
        /** The instructions after {@code clone}, which both the parent and the new thread run. */
        AFTER_CLONE,
        ROOT,
        NO_CODE
    }

    /** Where the caller's value of a register is. */
    enum Place {
        UNDEFINED,
        AT_OFFSET,
        IS_OFFSET,
        IN_REGISTER,
        AT_EXPRESSION,
        IS_EXPRESSION
    }

    /** An offset counts from the frame's address. */
    record Saved(
            int register,
            Place place,
            long operand,
            @Nullable DwarfExpression expression) {}

    public static final FrameRule FRAME_POINTER = new FrameRule(Kind.FRAME_POINTER);
    public static final FrameRule OWN_STACK = new FrameRule(Kind.OWN_STACK);
    public static final FrameRule UNKNOWN = new FrameRule(Kind.UNKNOWN);
    public static final FrameRule CPYTHON = new FrameRule(Kind.CPYTHON);
    /** The address is in no executable memory. */
    public static final FrameRule NO_CODE = new FrameRule(Kind.NO_CODE);

    static final FrameRule GO_WITHOUT_FRAME = new FrameRule(Kind.GO_WITHOUT_FRAME);
    static final FrameRule STUB = new FrameRule(Kind.STUB);
    static final FrameRule AFTER_CLONE = new FrameRule(Kind.AFTER_CLONE);
    static final FrameRule ROOT = new FrameRule(Kind.ROOT);

    /** The base of a frame's address that an expression gives. */
    static final int NO_REGISTER = -1;

    final Kind kind;
    final int baseRegister;
    final long baseOffset;
    final @Nullable DwarfExpression baseExpression;
    final Saved[] saved;
    final int returnRegister;
    /** If so, its caller was interrupted, and that one's address is no return address. */
    final boolean isSignalFrame;

    /** For the usual rule, which only loads registers and the return address from the frame: each one, and its offset. */
    final int @Nullable [] plainLoads;

    private FrameRule(Kind kind) {
        this(kind, NO_REGISTER, 0, null, List.of(), 0, false);
    }

    FrameRule(
            Kind kind,
            int baseRegister,
            long baseOffset,
            @Nullable DwarfExpression baseExpression,
            List<Saved> saved,
            int returnRegister,
            boolean isSignalFrame) {
        this.kind = kind;
        this.baseRegister = baseRegister;
        this.baseOffset = baseOffset;
        this.baseExpression = baseExpression;
        this.saved = saved.toArray(Saved[]::new);
        this.returnRegister = returnRegister;
        this.isSignalFrame = isSignalFrame;
        plainLoads = baseExpression == null && !isSignalFrame ? plainLoadsOf(this.saved, returnRegister) : null;
    }

    private static int @Nullable [] plainLoadsOf(Saved[] saved, int returnRegister) {
        int[] loads = new int[2 * saved.length];
        boolean loadsReturn = false;
        for (int i = 0; i < saved.length; i++) {
            if (saved[i].place != Place.AT_OFFSET || saved[i].operand != (int) saved[i].operand) return null;
            loads[2 * i] = saved[i].register;
            loads[2 * i + 1] = (int) saved[i].operand;
            loadsReturn |= saved[i].register == returnRegister;
        }
        return loadsReturn ? loads : null;
    }

    /** For code that has pushed that many words since it was called, and has changed no register of its caller's. */
    static FrameRule afterPushes(Machine machine, int wordCount) {
        boolean callPushes = machine == Machine.X86_64;
        return new FrameRule(
                Kind.STATED,
                machine.stackPointer,
                (long) Long.BYTES * (wordCount + (callPushes ? 1 : 0)),
                null,
                callPushes ? List.of(new Saved(machine.returnAddress, Place.AT_OFFSET, -Long.BYTES, null)) : List.of(),
                machine.returnAddress,
                false);
    }

    static FrameRule ofSignalReturn(Machine machine) {
        int[] offsets = machine.signalFrameOffsets();
        return new FrameRule(
                Kind.STATED,
                machine.stackPointer,
                0,
                null,
                IntStream.range(0, offsets.length)
                        .filter(register -> offsets[register] != 0)
                        .mapToObj(register -> new Saved(register, Place.AT_OFFSET, offsets[register], null))
                        .toList(),
                Machine.INTERRUPTED_ADDRESS,
                true);
    }

    /**
     * Where the frame pointer points, from the frame's address. It points at the caller's frame pointer, which the return
     * address follows. The result is 0 if the code keeps none.
     */
    long frameRecordOffset(Machine machine) {
        long offset = offsetOf(machine.framePointer);
        if (offset == 0 || isSignalFrame || offsetOf(returnRegister) != offset + Long.BYTES) return 0;
        // On x86-64, code with no frame pointer may also push that register first.
        return machine == Machine.AARCH64 || (baseRegister == machine.framePointer && baseOffset == -offset)
                ? offset
                : 0;
    }

    private long offsetOf(int register) {
        return Arrays.stream(saved)
                .filter(each -> each.register == register && each.place == Place.AT_OFFSET)
                .mapToLong(Saved::operand)
                .findFirst()
                .orElse(0);
    }
}
