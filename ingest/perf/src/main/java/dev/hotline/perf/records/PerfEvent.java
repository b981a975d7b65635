package dev.hotline.perf.records;

import dev.hotline.binaries.unwind.Machine;
import dev.hotline.producer.Event;
import dev.hotline.protocol.event.Measure;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@code perf_event_attr}: what was sampled, and so where the fields of its records lie.
 *
 * <pre>
 *  0      4      8        16       24           32           40      48
 *  +------+------+--------+--------+------------+------------+-------+-------------+
 *  | type | size | config | period | sampleType | readFormat | flags | wakeupBytes |
 *  +------+------+--------+--------+------------+------------+-------+-------------+
 *  72           80              88           92        108
 *  +------------+---------------+------------+---------+----------+
 *  | branchType | userRegisters | stackBytes | clockId | maxStack |
 *  +------------+---------------+------------+---------+----------+
 * </pre>
 */
final class PerfEvent {
    static final int ABSENT = -1;

    static final long IP = 1;
    static final long TID = 1 << 1;
    static final long TIME = 1 << 2;
    static final long ADDR = 1 << 3;
    static final long READ = 1 << 4;
    static final long CALLCHAIN = 1 << 5;
    static final long ID = 1 << 6;
    static final long CPU = 1 << 7;
    static final long PERIOD = 1 << 8;
    static final long STREAM_ID = 1 << 9;
    static final long RAW = 1 << 10;
    static final long BRANCH_STACK = 1 << 11;
    static final long REGS_USER = 1 << 12;
    static final long STACK_USER = 1 << 13;
    static final long IDENTIFIER = 1 << 16;

    /** The 8-byte fields that a sample starts with, and that other records end with, in their order. */
    private static final List<Long> SAMPLE_FIELDS =
            List.of(IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, READ);

    private static final List<Long> TRAILER_FIELDS = List.of(TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER);

    static final long FLAG_INHERIT = 1 << 1;
    private static final long FLAG_FREQUENCY = 1 << 10;
    static final long FLAG_SAMPLE_ID_ALL = 1 << 18;
    private static final long FLAG_NO_USER_CHAIN = 1 << 22;
    static final long FLAG_USE_CLOCK_ID = 1 << 25;
    static final int CLOCK_MONOTONIC = 1;
    private static final int DEFAULT_MAX_STACK = 127;
    private static final int TYPE_HARDWARE = 0;
    static final int TYPE_SOFTWARE = 1;
    /** The software event that the kernel has for the output of BPF programs. perf also gives it to the waits that it times. */
    static final int WORKED_OUT = 10;

    private static final List<String> HARDWARE_NAMES = List.of(
            "cycles",
            "instructions",
            "cache-references",
            "cache-misses",
            "branches",
            "branch-misses",
            "bus-cycles",
            "stalled-cycles-frontend",
            "stalled-cycles-backend",
            "ref-cycles");
    private static final List<String> SOFTWARE_NAMES = List.of(
            "cpu-clock",
            "task-clock",
            "page-faults",
            "context-switches",
            "cpu-migrations",
            "minor-faults",
            "major-faults",
            "alignment-faults",
            "emulation-faults",
            "dummy");

    final long readFormat;
    final long fixedPeriod;
    final int maxStack;
    final long branchType;
    final long userRegisters;
    /** Null unless its samples have copies of stacks that can be unwound. */
    final @Nullable Machine stackMachine;

    /** Whether the kernel leaves the program's frames to be found in the copy. */
    final boolean lacksUserChain;

    final boolean isInherited;
    final boolean usesPerfClock;
    final boolean usesMonotonicClock;
    final int idAt;
    final int ipAt;
    final int pidAt;
    final int timeAt;
    final int periodAt;
    final int variablePartAt;
    final int trailerIdFromEnd;
    final int trailerTimeFromEnd;
    String name;

    private final long sampleType;
    private final boolean countsTime;
    private final boolean isWorkedOut;
    private final boolean hasFrequency;
    /** It takes no samples of its own, and is read in those of its group's leader. */
    private final boolean isOnlyRead;

    /** The attribute has as many bytes as the perf that wrote it knew of. */
    PerfEvent(ByteBuffer attribute) {
        int type = attribute.getInt(0);
        long config = attribute.getLong(8);
        sampleType = attribute.getLong(24);
        readFormat = attribute.getLong(32);
        long flags = attribute.getLong(40);
        hasFrequency = (flags & FLAG_FREQUENCY) != 0;
        fixedPeriod = hasFrequency ? 1 : attribute.getLong(16);
        isOnlyRead = attribute.getLong(16) == 0;
        isInherited = (flags & FLAG_INHERIT) != 0;
        usesPerfClock = (flags & FLAG_USE_CLOCK_ID) == 0;
        usesMonotonicClock = !usesPerfClock && attribute.getInt(92) == CLOCK_MONOTONIC;
        int statedMaxStack = attribute.limit() >= 110 ? Short.toUnsignedInt(attribute.getShort(108)) : 0;
        maxStack = statedMaxStack == 0 ? DEFAULT_MAX_STACK : statedMaxStack;
        branchType = attribute.limit() >= 80 ? attribute.getLong(72) : 0;
        userRegisters = has(REGS_USER) && attribute.limit() >= 88 ? attribute.getLong(80) : 0;
        stackMachine = has(STACK_USER) ? StackCopies.machineOf(userRegisters) : null;
        lacksUserChain = has(STACK_USER) && (!has(CALLCHAIN) || (flags & FLAG_NO_USER_CHAIN) != 0);
        isWorkedOut = type == TYPE_SOFTWARE && config == WORKED_OUT;
        countsTime = type == TYPE_SOFTWARE && (config == 0 || config == 1);
        List<String> names =
                type == TYPE_HARDWARE ? HARDWARE_NAMES : type == TYPE_SOFTWARE ? SOFTWARE_NAMES : List.of();
        name = config >= 0 && config < names.size() ? names.get((int) config) : "event-%d-0x%x".formatted(type, config);

        long idField = has(IDENTIFIER) ? IDENTIFIER : ID;
        idAt = inSample(idField);
        ipAt = inSample(IP);
        pidAt = inSample(TID);
        timeAt = inSample(TIME);
        periodAt = inSample(PERIOD);
        variablePartAt = RecordType.HEADER_BYTES + bytesBefore(READ, SAMPLE_FIELDS);
        boolean hasTrailer = (flags & FLAG_SAMPLE_ID_ALL) != 0;
        trailerIdFromEnd = hasTrailer ? fromEnd(idField) : ABSENT;
        trailerTimeFromEnd = hasTrailer ? fromEnd(TIME) : ABSENT;
    }

    boolean has(long field) {
        return (sampleType & field) != 0;
    }

    /** The kernel's two clocks measure CPU time under any name, if the recording says how much a sample stands for. */
    Event toEvent(String uniqueName) {
        for (Event waits : List.of(ContextSwitch.OFF_CPU, ContextSwitch.PREEMPTED)) {
            if (isWorkedOut && uniqueName.equals(waits.name())) return waits;
        }
        Event event = countsTime && (statesWeights() || fixedPeriod > 1)
                ? new Event(uniqueName, Measure.NANOSECONDS, Measure.CPU_TIME)
                : new Event(uniqueName, "count", Measure.AMOUNT);
        return isOnlyRead ? event.asSecondary() : event;
    }

    /** Under a frequency the kernel keeps changing the period, except that of a clock. */
    boolean lacksItsVaryingPeriods() {
        return hasFrequency && !countsTime && !statesWeights();
    }

    private boolean statesWeights() {
        return has(PERIOD) || isOnlyRead || Weights.readsCountersById(this);
    }

    private int inSample(long field) {
        return has(field) ? RecordType.HEADER_BYTES + bytesBefore(field, SAMPLE_FIELDS) : ABSENT;
    }

    private int fromEnd(long field) {
        return has(field) ? Long.BYTES + bytesBefore(field, TRAILER_FIELDS.reversed()) : ABSENT;
    }

    private int bytesBefore(long field, List<Long> order) {
        return Long.BYTES
                * (int) order.subList(0, order.indexOf(field)).stream()
                        .filter(this::has)
                        .count();
    }
}
