package dev.hotline.host.linux;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;

/** Passes the signals that this process gets on to a child, until it is closed. */
public final class Signals implements AutoCloseable {
    private static final Map<String, Integer> NUMBERS = Map.of("HUP", 1, "INT", 2, "USR1", 10, "TERM", 15);

    private final Map<String, Object> earlierHandlers = new HashMap<>();

    public Signals(Process child) {
        NUMBERS.forEach((name, number) -> earlierHandlers.put(name, handle(name, handlerOf(() -> {
            // A terminal has sent Ctrl-C to the child as well, and many programs take a second one to mean "now".
            if (child.isAlive() && !(name.equals("INT") && isInTerminalsForeground())) Libc.kill(child.pid(), number);
        }))));
    }

    /** In place of the JVM's own handling, for good. */
    public static void onTerminate(Runnable action) {
        handle("TERM", handlerOf(action));
    }

    private static boolean isInTerminalsForeground() {
        String stat = Proc.of((int) ProcessHandle.current().pid()).read("stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return fields[2].equals(fields[5]);
    }

    /** The JDK's only way to do this is one that its compiler warns of, with no means to hush that. */
    private static Class<?> type(String name) {
        return requireNonNull(
                Class.forName(ModuleLayer.boot().findModule("jdk.unsupported").orElseThrow(), "sun.misc." + name));
    }

    private static Object handlerOf(Runnable action) {
        return Proxy.newProxyInstance(
                Signals.class.getClassLoader(), new Class<?>[] {type("SignalHandler")}, (_, _, _) -> {
                    action.run();
                    return null;
                });
    }

    private static Object handle(String name, Object handler) {
        try {
            Class<?> signal = type("Signal");
            return signal.getMethod("handle", signal, type("SignalHandler"))
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("SIG" + name + " cannot be handled", e);
        }
    }

    @Override
    public void close() {
        earlierHandlers.forEach(Signals::handle);
    }
}
