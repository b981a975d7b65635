package dev.hotline.bench.soak;

import dev.hotline.app.Hotline;
import dev.hotline.host.linux.Libc;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A real command, with a thread that sends it a signal at a chosen moment. An order is a moment's name and the signal's
 * number. The harness could not send it itself before the moment had passed.
 */
final class CommandNode {
    /** Told by a frame in a thread's stack, so that the product needs no hooks. */
    enum Moment {
        ANY(".*", ".*"),
        /** A post's batches are on their way to Kafka, or its commit is. */
        IN_POST("hotline-posts", ".*\\.once\\.HeldBatches\\$Taken\\.commitIn"),
        IN_COMMIT("main", ".*\\.HistoryWriter\\.commit"),

        /** With ClickHouse: some of a batch's rows are on their way. */
        IN_INSERT("main", ".*\\.ClickAppending\\.flush"),

        /** All its rows are stored, and Kafka may or may not have granted it. */
        IN_GRANT("main", ".*\\.GroupReferee\\.grant"),

        /** It is granted, and ClickHouse may or may not have heard so. */
        IN_PUBLICATION("main", ".*\\.Offsets\\.publish");

        private final Pattern threadName;
        private final Pattern method;

        Moment(String threadName, String method) {
            this.threadName = Pattern.compile(threadName);
            this.method = Pattern.compile(method);
        }
    }

    private static final long LOOK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int LOOKS_PER_LISTING = 100;
    private static final int MOST_SIGHTS = 40;
    private static final int NO_SIGNAL = 0;

    private CommandNode() {}

    public static void main(String[] arguments) {
        Node.obey(order -> {
            List<String> words = List.of(order.split(" "));
            long pid = ProcessHandle.current().pid();
            // The first native call is slow to link.
            Libc.kill(pid, NO_SIGNAL);
            await(Moment.valueOf(words.getFirst()));
            Libc.kill(pid, Integer.parseInt(words.getLast()));
        });
        Hotline.main(arguments);
    }

    private static void await(Moment moment) {
        // A batch takes several inserts, and the first sight of one is nearly always before any row has left.
        int sightsLeft =
                moment == Moment.IN_INSERT ? ThreadLocalRandom.current().nextInt(1, MOST_SIGHTS) : 1;
        while (true) {
            List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread ->
                            moment.threadName.matcher(thread.getName()).matches())
                    .toList();
            for (int look = 0; look < LOOKS_PER_LISTING; look++) {
                if (threads.stream().anyMatch(thread -> isAt(moment, thread)) && --sightsLeft == 0) return;
                LockSupport.parkNanos(LOOK_INTERVAL_NANOS);
            }
        }
    }

    private static boolean isAt(Moment moment, Thread thread) {
        return Stream.of(thread.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.hotline."))
                .anyMatch(frame -> moment.method
                        .matcher(frame.getClassName() + "." + frame.getMethodName())
                        .matches());
    }
}
