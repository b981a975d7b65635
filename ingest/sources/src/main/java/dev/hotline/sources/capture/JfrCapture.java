package dev.hotline.sources.capture;

import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.sources.jfr.ClassFiles;
import dev.hotline.sources.jfr.JfrReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.Consumer;

/** One JFR file of a capture. Its times are Unix time's. */
final class JfrCapture {
    /** JFR does not say what the JVM's command was called. */
    static final String COMMAND = "java";

    final int pid;
    final boolean isWhole;
    final LongSummaryStatistics timesNanos = new LongSummaryStatistics();
    final Set<String> threadNames = new LinkedHashSet<>();

    private final Path path;
    private final ClassFiles classes;
    private final boolean infers;

    JfrCapture(Path path, ClassFiles classes, boolean infers, Consumer<String> warnings) throws IOException {
        this.path = path;
        this.classes = classes;
        this.infers = infers;
        try (classes) {
            JfrReader reader = new JfrReader(classes, infers, _ -> {}, warnings);
            reader.open(path);
            reader.readAvailable(taken -> {
                timesNanos.accept(taken.timeNanos());
                threadNames.add(taken.threadName());
            });
            reader.warnIfCut();
            pid = reader.pid();
            isWhole = reader.isWhole();
        }
    }

    /** The filter's times count from {@code originNanos}. */
    void replay(
            HotlineProducer producer,
            ProcessLabels labels,
            long shiftNanos,
            SampleFilter filter,
            long originNanos,
            Runnable onSample)
            throws IOException {
        try (classes;
                JfrFeed feed = new JfrFeed(
                        classes,
                        infers,
                        producer,
                        _ -> Capture.labelsOfProcess(labels, pid, COMMAND),
                        shiftNanos,
                        _ -> {})) {
            feed.reader.open(path);
            feed.sendAvailable(taken -> {
                onSample.run();
                return filter.allowsTime(Math.max(0, taken.timeNanos() - originNanos))
                        && filter.allowsProcess(pid, COMMAND)
                        && filter.allowsThread(pid, taken.threadId(), taken.threadName());
            });
        }
    }
}
