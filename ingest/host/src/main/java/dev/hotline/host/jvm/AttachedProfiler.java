package dev.hotline.host.jvm;

import dev.hotline.formats.jfr.RecordedJvm;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.host.follow.Destination;
import dev.hotline.host.linux.LeasedFiles;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.JfrFeed;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.runtimes.classes.ClassFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;

/** async-profiler in one running JVM. It stops by itself soon after nobody reads its files. */
final class AttachedProfiler implements AutoCloseable {
    /** Past this, the made-up addresses start anew, so that a JVM which generates classes costs no more and more. */
    private static final int MAX_FRAMES = 100_000;

    private static final Duration FILE_PERIOD = Duration.ofSeconds(10);
    private static final String FILE_NAME = "samples.jfr";

    private final Jvm jvm;
    private final Sampling sampling;
    private final Destination destination;
    private final Consumer<Warning> warnings;
    private final ProcessLabels labels;
    private final String classPath;
    private final RecordedJvm described;
    private LeasedFiles files;
    private ClassFiles classes;
    private JfrFeed feed;

    AttachedProfiler(
            Jvm jvm, Sampling sampling, ProcessLabels labels, Destination destination, Consumer<Warning> warnings)
            throws IOException {
        this.jvm = jvm;
        this.sampling = sampling;
        this.labels = labels;
        this.destination = destination;
        this.warnings = warnings;
        // Properties and arguments may hold passwords, so the files are written without them.
        Properties properties = jvm.properties(sampling.agents().asyncProfiler());
        classPath = properties.getProperty("java.class.path", "");
        described = RecordedJvm.of(
                jvm.proc().pid(),
                properties.getProperty("sun.jvm.flags", "") + " " + properties.getProperty("sun.jvm.args", ""));
        // An agent that was killed may have left it running. One that the user runs is left alone, and refuses the
        // start.
        if (LeasedFiles.areWrittenBy(jvm.proc())) jvm.stopAsyncProfiler();
        LeasedFiles.deleteLeftIn(jvm.proc());
        files = start();
        classes = newClasses();
        feed = newFeed();
    }

    private LeasedFiles start() throws IOException {
        LeasedFiles leased = new LeasedFiles(jvm.proc(), FILE_NAME, FILE_PERIOD);
        try {
            String options = sampling.attachedStart(
                    "loop=" + FILE_PERIOD.toSeconds() + "s,file=" + leased.folderInside() + "/%n/" + FILE_NAME);
            Optional<Path> loaded = jvm.asyncProfiler();
            if (loaded.isPresent()) jvm.command(loaded.get(), options);
            else jvm.load(sampling.agents().asyncProfiler(), options);
            return leased;
        } catch (IOException e) {
            leased.close();
            throw e;
        }
    }

    private ClassFiles newClasses() {
        Proc proc = jvm.proc();
        ClassFiles made =
                new ClassFiles(entry -> proc.resolve(proc.workingFolder().resolve(entry)));
        made.use("", classPath);
        return made;
    }

    private JfrFeed newFeed() {
        JfrFeed made =
                new JfrFeed(classes, destination.options().infers(), destination.producer(), _ -> labels, 0, warnings);
        made.reader.assume(described);
        return made;
    }

    /** Sends the files that are finished. */
    void poll() throws IOException {
        if (files.mayHaveLapsed()) {
            // The agent has been held up for a while.
            finish();
            LeasedFiles lapsed = files;
            files = start();
            lapsed.close();
        }
        files.take(false, this::send);
        if (feed.reader.frameCount() > MAX_FRAMES) {
            feed.close();
            classes.close();
            classes = newClasses();
            feed = newFeed();
        }
    }

    /** Stops it, and sends all that it has written. */
    void finish() throws IOException {
        try {
            if (files.areWritten()) jvm.stopAsyncProfiler();
        } finally {
            files.take(true, this::send);
        }
    }

    private void send(Path file) throws IOException {
        feed.reader.open(new Chunks(file));
        feed.sendAvailable(_ -> true);
    }

    @Override
    public void close() throws IOException {
        feed.close();
        files.close();
        classes.close();
    }
}
