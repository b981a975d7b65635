package dev.hotline.host.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.BitSet;

/** The system calls that open perf events and read them. */
@SuppressWarnings("restricted")
public final class PerfCalls {
    /** As a thread it means every thread, as a processor any processor, and as a buffer's owner that there is none. */
    public static final int NONE = -1;

    private static final long PERF_EVENT_OPEN = Libc.IS_ARM ? 241 : 298;
    private static final long MMAP = Libc.IS_ARM ? 222 : 9;
    private static final long MUNMAP = Libc.IS_ARM ? 215 : 11;
    private static final long IOCTL = Libc.IS_ARM ? 29 : 16;
    private static final long ENABLE = 0x2400;
    private static final long DISABLE = 0x2401;
    private static final long SET_PROGRAM = 0x40042408;
    private static final long READ = Libc.IS_ARM ? 63 : 0;

    /** With these two flags, the argument that would name a group of events names the event whose buffer is shared. */
    private static final long WRITE_TO_BUFFER = 1 | 2;

    private static final long OF_CGROUP = 4;
    private static final long CLOSE_ON_EXEC = 8;
    private static final long READ_ONLY = 1;
    private static final long READ_AND_WRITE = 3;
    private static final long SHARED = 1;
    private static final short READABLE = 1;
    private static final short HUNG_UP = 0x10;
    /** (int descriptor, short wanted, short happened) */
    private static final int POLL_ENTRY_BYTES = 8;

    private static final MethodHandle POLL =
            Libc.function("poll", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));

    public static final int PAGE_BYTES = (int) Libc.call(Libc.function("getpagesize", FunctionDescriptor.of(JAVA_INT)));

    private PerfCalls() {}

    /** With no thread, it samples all that runs on the processor. It writes to the buffer of {@code bufferOwner}. */
    public static int open(byte[] attribute, int threadId, int processor, int bufferOwner) throws Errno {
        return open(attribute, threadId, processor, bufferOwner, 0);
    }

    /** {@code folder} is a descriptor of the cgroup's folder. */
    public static int openOnCgroup(byte[] attribute, int folder, int processor, int bufferOwner) throws Errno {
        return open(attribute, folder, processor, bufferOwner, OF_CGROUP);
    }

    private static int open(byte[] attribute, int target, int processor, int bufferOwner, long flags) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, attribute).address();
            long allFlags = flags | CLOSE_ON_EXEC | (bufferOwner == NONE ? 0 : WRITE_TO_BUFFER);
            return (int) Libc.systemCall(
                    "perf_event_open", PERF_EVENT_OPEN, address, target, processor, bufferOwner, allFlags);
        }
    }

    /** The memory is valid until it is {@linkplain #unmap unmapped}. */
    public static MemorySegment map(int descriptor, long sizeBytes) throws Errno {
        return map(descriptor, 0, sizeBytes, READ_AND_WRITE);
    }

    /** Where an event's buffer is mapped so, the kernel overwrites its oldest records. */
    public static MemorySegment mapReadOnly(int descriptor, long offset, long sizeBytes) throws Errno {
        return map(descriptor, offset, sizeBytes, READ_ONLY);
    }

    private static MemorySegment map(int descriptor, long offset, long sizeBytes, long protection) throws Errno {
        return MemorySegment.ofAddress(
                        Libc.systemCall("mmap", MMAP, 0, sizeBytes, protection, SHARED, descriptor, offset))
                .reinterpret(sizeBytes);
    }

    public static void unmap(MemorySegment memory) {
        try {
            Libc.systemCall("munmap", MUNMAP, memory.address(), memory.byteSize());
        } catch (Errno e) {
            throw new IllegalStateException(e);
        }
    }

    /** It also applies to the copies that threads have inherited. */
    public static void setEnabled(int descriptor, boolean isEnabled) throws Errno {
        Libc.systemCall("ioctl", IOCTL, descriptor, isEnabled ? ENABLE : DISABLE);
    }

    /** A BPF program, which then runs at each sample. Threads that start later inherit it with the event. */
    public static void setProgram(int descriptor, int program) throws Errno {
        Libc.systemCall("ioctl", IOCTL, descriptor, SET_PROGRAM, program);
    }

    /** What the event has counted, with the copies that threads have inherited from it. */
    public static long count(int descriptor) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_LONG);
            Libc.systemCall("read", READ, descriptor, value.address(), Long.BYTES);
            return value.get(JAVA_LONG, 0);
        }
    }

    /** Waits until one of the events has records to read, and returns the indexes of those that have no thread left. */
    public static BitSet poll(int[] descriptors, int timeoutMillis) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entries = arena.allocate((long) POLL_ENTRY_BYTES * descriptors.length, Integer.BYTES);
            for (int index = 0; index < descriptors.length; index++) {
                entries.set(JAVA_INT, (long) POLL_ENTRY_BYTES * index, descriptors[index]);
                entries.set(JAVA_SHORT, (long) POLL_ENTRY_BYTES * index + 4, READABLE);
            }
            Libc.call(POLL, entries, (long) descriptors.length, timeoutMillis);
            BitSet ended = new BitSet();
            for (int index = 0; index < descriptors.length; index++)
                ended.set(index, (entries.get(JAVA_SHORT, (long) POLL_ENTRY_BYTES * index + 6) & HUNG_UP) != 0);
            return ended;
        }
    }
}
