package dev.hotline.perf.track;

import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.unwind.FrameRule;
import dev.hotline.binaries.unwind.Machine;
import dev.hotline.binaries.unwind.StackCopy;
import dev.hotline.binaries.unwind.UnwindTable;
import dev.hotline.binaries.unwind.Unwinder;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.PythonStack;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Unwinds one program's stack copies, by the binaries that it has mapped. */
final class ProgramStacks implements Unwinder.Code {
    private static final int RECENT_SLOTS = 2048;
    private static final Pattern LIBC = Pattern.compile(".*/lib(c|pthread)[.-][^/]*");
    private static final long[] NO_CALLERS = {};

    /** {@code shift} turns an address of the process into one of the file. */
    private record Placed(UnwindTable table, long shift) {}

    private final Program program;
    private final Binaries.OfProgram binaries;
    private final Unwinder unwinder;
    private final IdentityHashMap<ProcessChange.Mapping, Optional<Placed>> tables = new IdentityHashMap<>();
    private final long[] recentAddresses = new long[RECENT_SLOTS];
    private final @Nullable FrameRule[] recentRules = new FrameRule[RECENT_SLOTS];
    /**
     * The callers of the frames with which libc starts a program or a thread. Those keep no frame pointer, so the kernel's
     * chain ends there. They are learnt from stacks that the copy held whole.
     */
    private final Long2ObjectHashMap<long[]> startUpCallers = new Long2ObjectHashMap<>();

    private int mappingsVersion;

    ProgramStacks(Program program, Binaries.OfProgram binaries, Unwinder unwinder) {
        this.program = program;
        this.binaries = binaries;
        this.unwinder = unwinder;
    }

    /** The result has no copy, and is valid until any program's next stack is unwound. */
    StackSample unwind(StackSample sample, StackCopy copy) {
        StackSample unwound = unwindNative(sample, copy);
        PythonStack python = sample.pythonStack();
        return python == null ? unwound : new MixedStack(unwound, python, unwinder, program.newestMappings()).merge();
    }

    private StackSample unwindNative(StackSample sample, StackCopy copy) {
        if (mappingsVersion != program.mappingsVersion()) {
            mappingsVersion = program.mappingsVersion();
            Arrays.fill(recentRules, null);
            tables.keySet().removeIf(old -> !old.equals(program.newestMappings().mappingOf(old.address())));
        }
        Unwinder.End end = unwinder.walk(copy, sample.addresses(), sample.depth(), sample.isCut(), this);
        long[] frames = unwinder.addresses();
        int depth = unwinder.depth();
        if (end == Unwinder.End.ROOT) learnStartUp(frames, depth);
        long[] callers =
                end == Unwinder.End.SHORT ? startUpCallers.getOrDefault(frames[depth - 1], NO_CALLERS) : NO_CALLERS;
        if (callers.length == 0 || depth + callers.length > frames.length)
            return sample.withStack(frames, depth, end != Unwinder.End.ROOT);
        System.arraycopy(callers, 0, frames, depth, callers.length);
        return sample.withStack(frames, depth + callers.length, false);
    }

    /** A thread has one such frame beneath libc's own root, and a program one or two beneath its {@code _start}. */
    private void learnStartUp(long[] frames, int depth) {
        if (depth < 3 || startUpCallers.containsKey(frames[depth - 2])) return;
        boolean startsInLibc = isInLibc(frames[depth - 2]);
        if (!startsInLibc) return;
        startUpCallers.put(frames[depth - 2], Arrays.copyOfRange(frames, depth - 1, depth));
        if (!isInLibc(frames[depth - 1]) && isInLibc(frames[depth - 3]))
            startUpCallers.put(frames[depth - 3], Arrays.copyOfRange(frames, depth - 2, depth));
    }

    private boolean isInLibc(long address) {
        return isLibc(program.newestMappings().mappingOf(address));
    }

    static boolean isLibc(ProcessChange.@Nullable Mapping mapping) {
        String path = mapping == null ? null : mapping.module().path();
        return path != null && path.contains("/lib") && LIBC.matcher(path).matches();
    }

    @Override
    public FrameRule ruleAt(long address, Machine machine) {
        int slot = (int) (address ^ address >>> 11) & (RECENT_SLOTS - 1);
        FrameRule rule = recentRules[slot];
        if (rule != null && recentAddresses[slot] == address) return rule;
        ProcessChange.Mapping mapping =
                address < 0 ? null : program.newestMappings().mappingOf(address);
        if (mapping == null) return FrameRule.NO_CODE;
        rule = ruleIn(mapping, address, machine);
        recentAddresses[slot] = address;
        recentRules[slot] = rule;
        return rule;
    }

    private FrameRule ruleIn(ProcessChange.Mapping mapping, long address, Machine machine) {
        if (mapping.mayHoldGeneratedCode()) {
            return switch (program.runtime()) {
                case PYTHON -> FrameRule.CPYTHON;
                case ERLANG -> FrameRule.OWN_STACK;
                case null, default -> FrameRule.FRAME_POINTER;
            };
        }
        Placed placed = tables.computeIfAbsent(mapping, this::place).orElse(null);
        return placed == null || !placed.table.isFor(machine)
                ? FrameRule.UNKNOWN
                : placed.table.ruleAt(address + placed.shift);
    }

    private Optional<Placed> place(ProcessChange.Mapping mapping) {
        UnwindTable table = binaries.unwindTableOf(mapping);
        if (table == null) return Optional.empty();
        OptionalLong start = Placement.addressOf(table.binary(), mapping.moduleOffset(), mapping.sizeBytes());
        return start.isEmpty()
                ? Optional.empty()
                : Optional.of(new Placed(table, start.getAsLong() - mapping.address()));
    }
}
