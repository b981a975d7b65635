package dev.hotline.perf.records;

import dev.hotline.producer.Event;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What Hotline asks of {@code perf_event_open}, in the layout that {@link PerfEvent} reads. */
public record EventAttribute(String name, long config, long period, long fields, long flags) {
    /** Python's stacks need this much while it imports, and those of a web server or a database need less. */
    public static final int STACK_COPY_BYTES = 32 << 10;

    private static final int BYTES = 128;
    private static final long CPU_CLOCK = 0;
    private static final long CONTEXT_SWITCHES = 3;
    private static final long DUMMY = 9;

    private static final long DISABLED = 1;
    private static final long WITHOUT_KERNEL = 1 << 5 | 1 << 6 | 1 << 21;
    private static final long ENABLE_ON_EXEC = 1 << 12;
    private static final long WATERMARK = 1 << 14;
    /** The flags {@code mmap}, {@code comm}, {@code task}, {@code mmap2} and {@code comm_exec}. */
    private static final long PROCESS_RECORDS = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 | 1 << 24;

    private static final long SWITCH_RECORDS = 1 << 26;
    private static final long BUILD_IDS = 1L << 34;
    private static final long TIMED = PerfEvent.FLAG_SAMPLE_ID_ALL | PerfEvent.FLAG_USE_CLOCK_ID;

    private static final long ORIGIN = PerfEvent.TID | PerfEvent.TIME;
    private static final long CHAIN = ORIGIN | PerfEvent.IP | PerfEvent.PERIOD | PerfEvent.CALLCHAIN;
    private static final long STACK = CHAIN | PerfEvent.REGS_USER | PerfEvent.STACK_USER;

    /** It counts nothing and writes nothing, and any user may open it. */
    public static final EventAttribute IDLE =
            new EventAttribute("dummy", DUMMY, 0, 0, TIMED | DISABLED | WITHOUT_KERNEL | WATERMARK);

    public static final EventAttribute PROCESSES =
            new EventAttribute("dummy", DUMMY, 0, ORIGIN, TIMED | PROCESS_RECORDS | BUILD_IDS);

    /** A small record for each time that a thread leaves a processor or comes back. */
    public static final EventAttribute SWITCHES = new EventAttribute("dummy", DUMMY, 0, ORIGIN, TIMED | SWITCH_RECORDS);

    /** The same for one thread, with the processor. Any user may open it. */
    public static final EventAttribute ONE_THREADS_SWITCHES = new EventAttribute(
            "dummy", DUMMY, 0, PerfEvent.TIME | PerfEvent.CPU, TIMED | SWITCH_RECORDS | WITHOUT_KERNEL);

    /**
     * The stack of every thread that leaves. The kernel's own thinning is not used: it takes every n-th switch, so of two
     * waits that take turns it may see only one.
     */
    public static final EventAttribute SWITCH_STACKS =
            new EventAttribute(ContextSwitch.SAMPLED_EVENT, CONTEXT_SWITCHES, 1, STACK, TIMED);

    /** It also gives the records of {@link #PROCESSES}. */
    public static EventAttribute cpuClock(int hertz) {
        return new EventAttribute(
                "cpu-clock", CPU_CLOCK, Math.max(1, TimeUnit.SECONDS.toNanos(1) / hertz), STACK, PROCESSES.flags);
    }

    /** As a recording declares it, where its samples have whole chains and no stack bytes. */
    EventAttribute asRecorded() {
        return new EventAttribute(name, config, period, CHAIN | PerfEvent.IDENTIFIER, flags);
    }

    /** For a recording's samples of a time that Hotline has worked out itself. */
    static EventAttribute ofWaits(Event event) {
        return new EventAttribute(event.name(), PerfEvent.WORKED_OUT, 1, 0, TIMED).asRecorded();
    }

    /** It has the name that perf gives such an event. Newer kernels refuse it unless it leaves out their stacks too. */
    public EventAttribute inUserCodeOnly() {
        return new EventAttribute(name + ":u", config, period, fields, flags | WITHOUT_KERNEL);
    }

    public boolean copiesStacks() {
        return (fields & PerfEvent.STACK_USER) != 0;
    }

    public boolean samplesKernel() {
        return (flags & WITHOUT_KERNEL) == 0 && (fields & PerfEvent.IP) != 0;
    }

    /** For a kernel before 5.12. Mappings then have their files' inodes instead. */
    public EventAttribute withoutBuildIds() {
        return new EventAttribute(name, config, period, fields, flags & ~BUILD_IDS);
    }

    /** The threads and processes that a thread starts are then sampled too. */
    public EventAttribute inherited() {
        return with(PerfEvent.FLAG_INHERIT);
    }

    public EventAttribute disabled() {
        return with(DISABLED);
    }

    public EventAttribute startingAtExec() {
        return with(DISABLED | ENABLE_ON_EXEC);
    }

    private EventAttribute with(long flag) {
        return new EventAttribute(name, config, period, fields, flags | flag);
    }

    /** An event that owns a buffer wakes its reader whenever {@code wakeupBytes} more have been written there. */
    public byte[] toBytes(int wakeupBytes) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(0, PerfEvent.TYPE_SOFTWARE)
                .putInt(4, BYTES)
                .putLong(8, config)
                .putLong(16, period);
        bytes.putLong(24, fields).putLong(40, flags).putInt(48, wakeupBytes).putInt(92, PerfEvent.CLOCK_MONOTONIC);
        if (copiesStacks()) {
            boolean isArm = "aarch64".equals(System.getProperty("os.arch"));
            bytes.putLong(80, isArm ? StackCopies.ARM_REGISTERS : StackCopies.X86_REGISTERS);
            bytes.putInt(88, STACK_COPY_BYTES);
        }
        // A recording's chains may be far longer than the kernel's, and say themselves whether they are cut.
        if ((fields & PerfEvent.IDENTIFIER) != 0) bytes.putChar(108, Character.MAX_VALUE);
        return bytes.array();
    }

    /** The records that tell a reader of this event. */
    List<byte[]> declaration(long id) {
        return List.of(
                new RecordBuilder(RecordType.ATTRIBUTE, 0)
                        .bytes(toBytes(0))
                        .longs(id)
                        .build(),
                new RecordBuilder(RecordType.EVENT_UPDATE, 0)
                        .longs(Features.UPDATE_NAME, id)
                        .text(name)
                        .build());
    }
}
