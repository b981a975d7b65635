package dev.hotline.host.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The system call that makes BPF maps and loads programs. Each lives until its descriptor is closed. */
public final class BpfCalls {
    /** The kinds of map, by the kernel's numbers. */
    public enum MapType {
        HASH(1),
        ARRAY(2),
        PROGRAMS(3),
        ARRAY_FOR_EACH_PROCESSOR(6),
        RING(27);

        private final int number;

        MapType(int number) {
            this.number = number;
        }
    }

    private static final long BPF = Libc.IS_ARM ? 280 : 321;
    private static final int CREATE = 0;
    private static final int UPDATE = 2;
    private static final int DELETE = 3;
    private static final int LOAD = 5;
    private static final int FOR_PERF_EVENTS = 7;
    private static final int ATTRIBUTES_BYTES = 64;
    private static final int LOG_BYTES = 1 << 20;

    /** The kernel lets only such a program read a process's memory. */
    private static final String LICENCE = "Dual MIT/GPL";

    private BpfCalls() {}

    /** Keys are ints. A ring has neither keys nor values, and its capacity is in bytes. */
    public static int createMap(MapType type, int valueBytes, int capacity) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(ATTRIBUTES_BYTES, Long.BYTES);
            attributes.set(JAVA_INT, 0, type.number);
            attributes.set(JAVA_INT, 4, type == MapType.RING ? 0 : Integer.BYTES);
            attributes.set(JAVA_INT, 8, valueBytes);
            attributes.set(JAVA_INT, 12, capacity);
            return call(CREATE, attributes);
        }
    }

    public static void put(int map, int key, byte[] value) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = entryOf(map, key, arena);
            attributes.set(JAVA_LONG, 16, arena.allocateFrom(JAVA_BYTE, value).address());
            call(UPDATE, attributes);
        }
    }

    public static void remove(int map, int key) {
        try (Arena arena = Arena.ofConfined()) {
            call(DELETE, entryOf(map, key, arena));
        } catch (Errno _) {
            // It was not there.
        }
    }

    private static MemorySegment entryOf(int map, int key, Arena arena) {
        MemorySegment attributes = arena.allocate(ATTRIBUTES_BYTES, Long.BYTES);
        attributes.set(JAVA_INT, 0, map);
        attributes.set(JAVA_LONG, 8, arena.allocateFrom(JAVA_INT, key).address());
        return attributes;
    }

    /** Loads a program for perf events. If the kernel's verifier refuses it, the message ends with the reason. */
    public static int load(long[] instructions) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(ATTRIBUTES_BYTES, Long.BYTES);
            attributes.set(JAVA_INT, 0, FOR_PERF_EVENTS);
            attributes.set(JAVA_INT, 4, instructions.length);
            attributes.set(
                    JAVA_LONG, 8, arena.allocateFrom(JAVA_LONG, instructions).address());
            attributes.set(JAVA_LONG, 16, arena.allocateFrom(LICENCE).address());
            try {
                return call(LOAD, attributes);
            } catch (Errno e) {
                if (e.number == Errno.NOT_PERMITTED) throw e;
            }
            // A log slows the verifier, so only a second try asks for one.
            MemorySegment log = arena.allocate(LOG_BYTES);
            attributes.set(JAVA_INT, 24, 1);
            attributes.set(JAVA_INT, 28, LOG_BYTES);
            attributes.set(JAVA_LONG, 32, log.address());
            try {
                return call(LOAD, attributes);
            } catch (Errno e) {
                String text = log.getString(0).strip();
                throw new IOException(e.getMessage() + ": " + text.substring(Math.max(0, text.length() - 400)), e);
            }
        }
    }

    private static int call(int command, MemorySegment attributes) throws Errno {
        return (int) Libc.systemCall("bpf", BPF, command, attributes.address(), ATTRIBUTES_BYTES);
    }
}
