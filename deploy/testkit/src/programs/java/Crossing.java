import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** Spins beneath inlined methods, a lambda, and JNI and back, and writes the stack that the VM sees there. */
public class Crossing {
    static List<String> seen;

    static native long across(long state, boolean looks);

    static long spin(long state, boolean looks) {
        for (int turn = 0; turn < 10_000; turn++) state = mix(state, looks);
        return state;
    }

    static long mix(long x, boolean looks) {
        return looks ? look(Thread.currentThread().getStackTrace()) : ((((x * x + 1) * x + 3) * x + 5) * x + 7) * x;
    }

    static long look(StackTraceElement[] stack) {
        seen = Stream.of(stack)
                .skip(1)
                .map(at -> at.getClassName() + "." + at.getMethodName() + ":" + Math.max(0, at.getLineNumber()))
                .toList();
        return 0;
    }

    static long inner(long state, boolean looks) {
        return across(state, looks);
    }

    static long outer(long state, boolean looks) {
        LongUnaryOperator step = value -> inner(value, looks);
        return step.applyAsLong(state);
    }

    static long run(int turns, boolean looks) {
        long state = 1;
        for (int turn = 0; turn < turns; turn++) state = outer(state, looks);
        return state;
    }

    public static void main(String[] arguments) throws Exception {
        System.load(Path.of("libcrossing.so").toAbsolutePath().toString());
        // Compiled, since perf sees no method in the interpreter.
        for (int round = 0; round <= 400; round++) run(round < 400 ? 100 : 1, round == 400);
        Files.write(Path.of("seen"), seen);
    }
}
