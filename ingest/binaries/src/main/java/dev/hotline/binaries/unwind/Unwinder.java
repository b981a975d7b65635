package dev.hotline.binaries.unwind;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import java.util.OptionalLong;

/**
 * Walks stack copies. Where a copy ends among frames that keep frame pointers, it goes on by the chain that the kernel has
 * made of those. Each address that it gives is one to look up, so a return address is stepped back into its call.
 *
 * <p>For use by one thread. Each walk overwrites the last one's result.
 */
public final class Unwinder {
    /** What a program has at each address. */
    public interface Code {
        FrameRule ruleAt(long address, Machine machine);
    }

    public enum End {
        /** At the first frame of its thread, with every frame on the way. */
        ROOT,
        /** The frames are right as far as they go. */
        SHORT,
        /** A frame was passed by a guess, so a caller may be missing among them. */
        GUESSED
    }

    private enum Step {
        TAKEN,
        AT_ROOT,
        /** The frame keeps a frame pointer, which points outside the copy. */
        BEYOND_THE_COPY,
        FAILED
    }

    private static final int FRAME_RECORD_BYTES = 2 * Long.BYTES;
    private static final int RESULT_REGISTER = 0;
    /** HotSpot's barrier at a method's entry pushes this between its return address and its frame. */
    private static final long HOTSPOT_BARRIER_COOKIE = -1;

    private final long[] addresses = new long[Limits.MAX_STACK_DEPTH];
    private final long[] stackPointers = new long[Limits.MAX_STACK_DEPTH];
    private final Registers registers = new Registers();
    private final Registers callees = new Registers();
    private int depth;
    private int copiedDepth;
    private long instructionAddress;
    /** Whether the thread was stopped at this instruction, and is not to return to it. */
    private boolean isExact;

    private boolean hasGuessed;

    @SuppressWarnings("NullAway.Init") // Set for each walk.
    private StackCopy stack;

    @SuppressWarnings("NullAway.Init") // Set for each walk.
    private Machine machine;

    /**
     * Finds the frames of one sample.
     *
     * @param chain the kernel's own frames, which are negative, and then any that it found by frame pointers
     * @param chainIsFull whether the kernel may have stopped at its limit
     */
    public End walk(StackCopy copy, long[] chain, int chainDepth, boolean chainIsFull, Code code) {
        stack = copy;
        machine = copy.machine;
        hasGuessed = false;
        for (depth = 0; depth < Math.min(chainDepth, addresses.length / 2) && chain[depth] < 0; depth++)
            addresses[depth] = chain[depth];
        int kernelDepth = depth;
        registers.load(copy.registers, copy.knownRegisters);
        instructionAddress = copy.instructionAddress & Long.MAX_VALUE;
        isExact = true;
        Step step = Step.TAKEN;
        while (step == Step.TAKEN && depth < addresses.length) {
            long address = isExact ? instructionAddress : instructionAddress - 1;
            FrameRule rule = code.ruleAt(address, machine);
            // What lies in no code was never a return address.
            if (rule.kind == FrameRule.Kind.NO_CODE && depth > kernelDepth) break;
            stackPointers[depth] = registers.get(machine.stackPointer);
            // No call leads to a signal's trampoline.
            addresses[depth++] = rule.isSignalFrame ? instructionAddress : address;
            step = step(rule, code);
        }
        copiedDepth = depth;
        boolean isAtRoot = step == Step.AT_ROOT
                || (step == Step.BEYOND_THE_COPY && followChain(chain, kernelDepth, chainDepth, chainIsFull, code));
        return hasGuessed ? End.GUESSED : isAtRoot ? End.ROOT : End.SHORT;
    }

    /** The last walk's frames, innermost first, up to {@link #depth}. */
    public long[] addresses() {
        return addresses;
    }

    public int depth() {
        return depth;
    }

    /** Whether the walk has passed over that address of the stack as it stepped out of that user frame. */
    public boolean frameHolds(int frame, long stackAddress) {
        return frame + 1 < copiedDepth
                && stackAddress >= stackPointers[frame]
                && stackAddress < stackPointers[frame + 1];
    }

    /** How many of the frames are from the kernel or from the copy. The others are from the chain of frame pointers. */
    public int copiedDepth() {
        return copiedDepth;
    }

    private Step step(FrameRule rule, Code code) {
        return switch (rule.kind) {
            case ROOT -> Step.AT_ROOT;
            case STATED -> stepByRule(rule);
            case FRAME_POINTER -> stepByFramePointer();
            case UNKNOWN, NO_CODE -> {
                hasGuessed = true;
                yield stepByFramePointer();
            }
            case OWN_STACK, GO_WITHOUT_FRAME -> {
                if (rule.kind == FrameRule.Kind.GO_WITHOUT_FRAME && isExact) yield stepAfterPushes(0);
                yield holds(machine.framePointer, 0) ? Step.AT_ROOT : stepByFramePointer();
            }
            case AFTER_CLONE -> holds(RESULT_REGISTER, 0) ? Step.AT_ROOT : stepAfterPushes(0);
            case CPYTHON, STUB -> stepOutOfStub(rule, code);
        };
    }

    private boolean holds(int register, long value) {
        return registers.has(register) && registers.get(register) == value;
    }

    private Step stepAfterPushes(int wordCount) {
        return stepByRule(FrameRule.afterPushes(machine, wordCount));
    }

    /**
     * On x86-64, a stub pushes one word at most, which aligns the stack for its own call. So the stack pointer shows where its
     * return address is. Other code would hardly have an address in a binary at that place.
     */
    private Step stepOutOfStub(FrameRule rule, Code code) {
        long stackPointer = registers.get(machine.stackPointer);
        if (machine == Machine.X86_64 && holds(machine.framePointer, stackPointer)) return stepByFramePointer();
        int wordCount = stackPointer % FRAME_RECORD_BYTES == 0 ? 1 : 0;
        long returnSlot = stackPointer + (long) wordCount * Long.BYTES;
        if (machine == Machine.X86_64 && stack.has(returnSlot)) {
            FrameRule.Kind caller = code.ruleAt((stack.wordAt(returnSlot) - 1) & Long.MAX_VALUE, machine).kind;
            if (caller == FrameRule.Kind.STATED || caller == FrameRule.Kind.STUB) return stepAfterPushes(wordCount);
        }
        hasGuessed |= rule.kind == FrameRule.Kind.STUB;
        return stepByFramePointer();
    }

    private Step stepByFramePointer() {
        if (!registers.has(machine.framePointer)) return Step.FAILED;
        long record = registers.get(machine.framePointer);
        if (!hasFrameRecord(record)) return Step.BEYOND_THE_COPY;
        // Frames lie ever higher, so a stack with a loop in it ends here.
        if (record < registers.get(machine.stackPointer)) return Step.FAILED;
        registers.forgetAll();
        registers.set(machine.framePointer, stack.wordAt(record));
        registers.set(machine.stackPointer, record + FRAME_RECORD_BYTES);
        // On AArch64 the record may lie anywhere in its frame, so the value above is only a lower bound.
        if (machine == Machine.AARCH64) registers.forget(machine.stackPointer);
        long returnAddress = stack.wordAt(record + Long.BYTES);
        if (returnAddress == HOTSPOT_BARRIER_COOKIE && stack.has(record + FRAME_RECORD_BYTES))
            returnAddress = stack.wordAt(record + FRAME_RECORD_BYTES);
        return arriveAt(returnAddress, false);
    }

    private boolean hasFrameRecord(long address) {
        return stack.has(address) && stack.has(address + Long.BYTES);
    }

    private Step arriveAt(long address, boolean wasInterrupted) {
        instructionAddress = address & machine.addressMask;
        isExact = wasInterrupted;
        return instructionAddress > 0 ? Step.TAKEN : Step.FAILED;
    }

    private Step stepByRule(FrameRule rule) {
        int[] loads = rule.plainLoads;
        if (loads != null && !isExact && registers.has(rule.baseRegister)) {
            long frameAddress = registers.get(rule.baseRegister) + rule.baseOffset;
            if (stack.hasAll(frameAddress, loads)) return stepByLoads(rule, frameAddress, loads);
        }
        OptionalLong frame = frameAddressOf(rule);
        if (frame.isEmpty()) return Step.FAILED;
        callees.load(registers);
        registers.set(machine.stackPointer, frame.getAsLong());
        for (FrameRule.Saved saved : rule.saved) restore(saved, frame.getAsLong());
        if (!registers.has(rule.returnRegister)) {
            registers.load(callees);
            return rule.frameRecordOffset(machine) == 0 ? Step.FAILED : Step.BEYOND_THE_COPY;
        }
        return returnBy(rule, callees.get(machine.stackPointer));
    }

    /** Nearly every frame is passed here, in half the time that the general way takes. */
    private Step stepByLoads(FrameRule rule, long frameAddress, int[] loads) {
        long calleesStackPointer = registers.get(machine.stackPointer);
        registers.set(machine.stackPointer, frameAddress);
        for (int i = 0; i < loads.length; i += 2) registers.set(loads[i], stack.wordAt(frameAddress + loads[i + 1]));
        return returnBy(rule, calleesStackPointer);
    }

    private Step returnBy(FrameRule rule, long calleesStackPointer) {
        long returnAddress = registers.get(rule.returnRegister);
        // A call overwrites it, so it says nothing of the caller's own return.
        registers.forget(rule.returnRegister);
        // Coroutines mark their first frame so. In a frame that is running, 0 more likely shows that the rule is wrong.
        if (returnAddress == 0 && !rule.isSignalFrame && !isExact) return Step.AT_ROOT;
        long growth = registers.get(machine.stackPointer) - calleesStackPointer;
        boolean leadsOutwards = growth > 0 || (growth == 0 && isExact) || rule.isSignalFrame;
        return leadsOutwards ? arriveAt(returnAddress, rule.isSignalFrame) : Step.FAILED;
    }

    private OptionalLong frameAddressOf(FrameRule rule) {
        if (rule.baseExpression != null) return rule.baseExpression.evaluate(0, registers, instructionAddress, stack);
        if (registers.has(rule.baseRegister))
            return OptionalLong.of(registers.get(rule.baseRegister) + rule.baseOffset);
        if (!registers.has(machine.framePointer) || rule.baseRegister != machine.stackPointer)
            return OptionalLong.empty();
        // A step by frame pointer has lost the stack pointer.
        long recordOffset = rule.frameRecordOffset(machine);
        return recordOffset == 0
                ? OptionalLong.empty()
                : OptionalLong.of(registers.get(machine.framePointer) - recordOffset);
    }

    private void restore(FrameRule.Saved saved, long frameAddress) {
        int register = saved.register();
        registers.forget(register);
        switch (saved.place()) {
            case UNDEFINED -> {}
            case AT_OFFSET -> {
                long address = frameAddress + saved.operand();
                // In an epilogue, the rule still names the slot that the register has just been popped from.
                boolean isPopped = isExact && address < callees.get(machine.stackPointer) && callees.has(register);
                if (isPopped) registers.set(register, callees.get(register));
                else load(register, address);
            }
            case IS_OFFSET -> registers.set(register, frameAddress + saved.operand());
            case IN_REGISTER -> {
                if (callees.has(saved.operand())) registers.set(register, callees.get(saved.operand()));
            }
            case AT_EXPRESSION, IS_EXPRESSION -> {
                OptionalLong value =
                        requireNonNull(saved.expression()).evaluate(frameAddress, callees, instructionAddress, stack);
                if (value.isEmpty()) return;
                if (saved.place() == FrameRule.Place.IS_EXPRESSION) registers.set(register, value.getAsLong());
                else load(register, value.getAsLong());
            }
        }
    }

    private void load(int register, long address) {
        if (stack.has(address)) registers.set(register, stack.wordAt(address));
    }

    /**
     * Goes on from the present frame, if the kernel's walk has passed through it. That holds only for as long as each frame
     * keeps a frame pointer. Returns whether it has reached a root.
     */
    private boolean followChain(long[] chain, int leafIndex, int chainDepth, boolean chainIsFull, Code code) {
        if (!registers.has(machine.framePointer)) return false;
        long wanted = registers.get(machine.framePointer);
        long record = stack.registers[machine.framePointer];
        int next = leafIndex + 1;
        for (; next < chainDepth && record != wanted && hasFrameRecord(record); next++) record = stack.wordAt(record);
        if (record != wanted) return false;
        for (; next < chainDepth && depth < addresses.length; next++) {
            FrameRule rule = code.ruleAt(chain[next], machine);
            if (rule.kind == FrameRule.Kind.NO_CODE) return false;
            addresses[depth++] = chain[next];
            if (rule.kind == FrameRule.Kind.ROOT) return true;
            if (rule.kind == FrameRule.Kind.STATED && rule.frameRecordOffset(machine) == 0) return false;
            hasGuessed |= rule.kind == FrameRule.Kind.UNKNOWN || rule.kind == FrameRule.Kind.STUB;
            boolean endsAtZero = rule.kind == FrameRule.Kind.OWN_STACK || rule.kind == FrameRule.Kind.GO_WITHOUT_FRAME;
            if (endsAtZero && next == chainDepth - 1) return !chainIsFull;
        }
        return false;
    }
}
