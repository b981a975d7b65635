package dev.hotline.perf.capture;

import dev.hotline.formats.jfr.JfrImport;
import dev.hotline.formats.jfr.JfrReader;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.model.Warning;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.runtimes.classes.ClassFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One JFR file of a capture. Its times are Unix times. */
final class JfrCapture {
    /** 0 if the file does not say. */
    final int pid;

    final LongSummaryStatistics timesNanos = new LongSummaryStatistics();
    final Set<String> threadNames = new LinkedHashSet<>();

    private final Supplier<Chunks> file;
    private final ClassFiles classes;
    private final boolean infers;

    /** Reads and checks all but the stacks. {@code file} opens it anew. */
    JfrCapture(Supplier<Chunks> file, ClassFiles classes, boolean infers, Consumer<Warning> warnings)
            throws IOException {
        this.file = file;
        this.classes = classes;
        this.infers = infers;
        try (classes) {
            JfrReader reader = new JfrReader(classes, infers, _ -> {}, warnings);
            reader.open(file.get());
            reader.readAvailable(taken -> {
                timesNanos.accept(taken.timeNanos());
                threadNames.add(taken.threadName());
            });
            reader.warnAtEnd();
            pid = reader.pid();
        }
    }

    private static ProcessLabels labelsOf(ProcessLabels given, int statedPid) {
        Map<String, String> all = new HashMap<>(given.labels());
        all.putAll(JfrImport.labelsOf(statedPid));
        return new ProcessLabels(given.service(), given.version(), all);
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
                        classes, infers, producer, statedPid -> labelsOf(labels, statedPid), shiftNanos, _ -> {})) {
            feed.reader.open(file.get());
            feed.sendAvailable(taken -> {
                onSample.run();
                return filter.allowsTime(Math.max(0, taken.timeNanos() - originNanos))
                        && filter.allowsProcess(taken.pid(), JfrImport.COMMAND)
                        && filter.allowsThread(taken.pid(), taken.threadId(), taken.threadName());
            });
        }
    }
}
