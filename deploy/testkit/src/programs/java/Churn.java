import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;

/** Runs that many rounds of 20 new classes, each on a thread whose id it prints, and then has them unloaded. */
public class Churn {
    public static void main(String[] arguments) throws Exception {
        String template = Files.readString(Path.of("classes/Made000.class"), ISO_8859_1);
        for (int number = 1; number <= 20 * Integer.parseInt(arguments[0]); number++) {
            run(String.format("Made%03d", number), template);
            if (number % 40 == 0) Thread.sleep(1100);
            if (number % 20 == 0) System.gc();
        }
    }

    static void run(String name, String template) throws Exception {
        byte[] bytes = template.replace("Made000", name).getBytes(ISO_8859_1);
        Class<?> type = new ClassLoader() {
            final Class<?> made = defineClass(name, bytes, 0, bytes.length);
        }.made;
        var constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        Thread thread = new Thread((Runnable) constructor.newInstance());
        thread.start();
        thread.join();
    }

    public static void announce(String name) {
        try {
            System.out.println(Path.of("/proc/thread-self").toRealPath().getFileName() + " " + name);
        } catch (java.io.IOException e) {
            throw new IllegalStateException(e);
        }
    }
}

class Made000 implements Runnable {
    static long mix(long x) {
        return ((((x * x + 1) * x + 3) * x + 5) * x + 7) * x ^ x >>> 7;
    }

    public void run() {
        Churn.announce("Made000");
        long state = 1;
        for (int turn = 0; turn < 3_000_000; turn++) state = mix(state);
        if (state == 0) System.out.println();
    }
}
