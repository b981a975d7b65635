package dev.hotline.host.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;

/** A call gives -1 on failure. The numbers are those of x86-64 and AArch64. */
@SuppressWarnings("restricted")
public final class Libc {
    public static final int SIGCONT = 18;

    static final boolean IS_ARM = "aarch64".equals(System.getProperty("os.arch"));

    static final int WRITE_ONLY = 1;
    public static final int PATH_ONLY = 0x200000;
    public static final int NO_FOLLOW = IS_ARM ? 0x8000 : 0x20000;

    private static final int CREATE_NEW = 0x40 | 0x80;
    private static final int CLOSE_ON_EXEC = 0x80000;
    private static final int SEEK_DATA = 3;
    private static final int PUNCH_HOLE_KEEPING_SIZE = 3;

    private static final MethodHandle OPEN = function(
            "open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT), Linker.Option.firstVariadicArg(2));
    private static final MethodHandle CLOSE = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    private static final MethodHandle KILL = function("kill", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));
    private static final MethodHandle SEEK =
            function("lseek", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT));
    private static final MethodHandle ALLOCATE =
            function("fallocate", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG));

    private static final MethodHandle SYSTEM_CALL = Libc.function(
            "syscall",
            FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1),
            Linker.Option.captureCallState("errno"));

    private Libc() {}

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
    }

    static long call(MethodHandle function, Object... arguments) {
        try {
            return ((Number) function.invokeWithArguments(arguments)).longValue();
        } catch (Throwable e) {
            throw new IllegalStateException("a call into libc has the wrong types", e);
        }
    }

    /** For the calls that libc has no function for. Unlike the others here, it throws on failure. */
    static long systemCall(String name, long number, long... arguments) throws Errno {
        long[] a = Arrays.copyOf(arguments, 6);
        long result;
        int errno;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            result = (long) SYSTEM_CALL.invokeExact(state, number, a[0], a[1], a[2], a[3], a[4], a[5]);
            errno = state.get(JAVA_INT, 0);
        } catch (Throwable e) {
            throw new IllegalStateException("a call into libc has the wrong types", e);
        }
        if (result == -1) throw new Errno(name, errno);
        return result;
    }

    public static int open(Path path, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) call(OPEN, arena.allocateFrom(path.toString()), flags | CLOSE_ON_EXEC, 0);
        }
    }

    /** A new file for its owner alone. It fails if the name is taken, even by a link. */
    static int create(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) call(OPEN, arena.allocateFrom(path.toString()), WRITE_ONLY | CREATE_NEW | CLOSE_ON_EXEC, 0600);
        }
    }

    public static void close(int descriptor) {
        if (descriptor >= 0) call(CLOSE, descriptor);
    }

    public static void kill(long pid, int signal) {
        call(KILL, (int) pid, signal);
    }

    static long firstDataFrom(int descriptor, long offset) {
        return call(SEEK, descriptor, offset, SEEK_DATA);
    }

    static long punchHole(int descriptor, long offset, long sizeBytes) {
        return call(ALLOCATE, descriptor, PUNCH_HOLE_KEEPING_SIZE, offset, sizeBytes);
    }
}
