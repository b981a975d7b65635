package dev.hotline.host.jvm;

import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.host.follow.Destination;
import dev.hotline.host.follow.ProcessNames;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.JfrFeed;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.hotspot.VmProfileFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;

/** Streams the JFR files and the profiles that a recorded command's JVMs write into its capture, on a thread of its own. */
public final class CaptureFeed implements AutoCloseable {
    private final Path capture;
    private final Destination destination;
    private final ProcessNames.Traits recorded;
    private final Consumer<Warning> warnings;
    private final ScheduledExecutorService poller = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("hotline-jvms").factory());
    private final Map<Path, JfrFeed> feeds = new HashMap<>();
    private final Map<Path, VmProfileFeed> vmProfiles = new HashMap<>();
    private final Map<Integer, ProcessLabels> labels = new HashMap<>();

    /** The command and its environment stand in for those of a JVM which has gone. */
    public CaptureFeed(
            Path capture,
            Destination destination,
            List<String> command,
            Map<String, String> environment,
            Consumer<Warning> warnings) {
        this.capture = capture;
        this.destination = destination;
        recorded = new ProcessNames.Traits("java", command, Path.of("").toAbsolutePath(), environment, "");
        this.warnings = warnings;
        var _ = poller.scheduleWithFixedDelay(this::pollOrWarn, 1, 1, TimeUnit.SECONDS);
    }

    private void pollOrWarn() {
        try {
            poll();
        } catch (IOException | RuntimeException e) {
            warnings.accept(Warning.of(Warning.Kind.LOSS, "not all of a JVM's samples were sent: " + e.getMessage()));
        }
    }

    private void poll() throws IOException {
        for (Path file : Proc.list(capture)) {
            String name = String.valueOf(file.getFileName());
            if (name.endsWith(".jfr")) feeds.computeIfAbsent(file, this::open).sendAvailable(_ -> true);
            Matcher profiles = VmProfileFile.FILE_NAME.matcher(name);
            if (!profiles.matches()) continue;
            int pid = Integer.parseInt(profiles.group(1));
            vmProfiles
                    .computeIfAbsent(file, _ -> new VmProfileFeed(destination, warnings))
                    .poll(capture, pid, Proc.ANY_OWNER, labelsOf(pid), /* deletes= */ false);
        }
    }

    private JfrFeed open(Path file) {
        JfrFeed feed = new JfrFeed(
                new ClassFiles(entry -> entry),
                destination.options().infers(),
                destination.producer(),
                this::labelsOf,
                0,
                warnings);
        feed.reader.open(new Chunks(file));
        return feed;
    }

    private ProcessLabels labelsOf(int pid) {
        return labels.computeIfAbsent(pid, _ -> {
            ProcessNames.Traits own = ProcessNames.Traits.of("java", Proc.of(pid));
            ProcessLabels named = destination.names().of(pid, own.environment().isEmpty() ? recorded : own, null);
            Map<String, String> known = new HashMap<>(named.labels());
            // A file that states no pid gets none.
            known.remove("pid", "0");
            return new ProcessLabels(named.service(), named.version(), known);
        });
    }

    @Override
    public void close() {
        poller.close();
        pollOrWarn();
        feeds.values().forEach(JfrFeed::close);
    }
}
