package dev.hotline.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** The counts that come with other projects' JFR files, by the name of Hotline's event. Only some events have a weight. */
public record PublicJfrCounts(Path file, Map<String, Long> samples, Map<String, Long> weights) {
    private static final Map<String, String> EVENTS = Map.of(
            "jdk.JavaMonitorEnter", "lock",
            "profiler.Malloc", "malloc",
            "profiler.WallClockSample", "wall",
            "datadog.ExecutionSample", "cpu",
            "datadog.ObjectSample", "datadog-alloc");
    private static final Set<String> BY_THE_JDK = Set.of("dd-trace-java.jfr.gz", "event-with-type-zero.jfr.gz");
    private static final long WALL_INTERVAL_NANOS = 10_000_000;

    public static List<PublicJfrCounts> ofEveryFile(Path scratchFolder) throws IOException {
        Path folder = Checkout.publicFile("public/jfr");
        List<String> lines = Files.readAllLines(folder.resolve("expected.tsv"));
        Map<String, PublicJfrCounts> byFile = new TreeMap<>();
        for (String line : lines.subList(1, lines.size())) {
            String[] cells = line.split("\t", -1);
            byFile.computeIfAbsent(
                            cells[0],
                            name -> new PublicJfrCounts(folder.resolve(name), new TreeMap<>(), new TreeMap<>()))
                    .add(cells, scratchFolder);
        }
        if (byFile.isEmpty()) throw new IOException(folder + " lists no counts");
        return new ArrayList<>(byFile.values());
    }

    private void add(String[] cells, Path scratchFolder) throws IOException {
        String event = EVENTS.getOrDefault(cells[1], BY_THE_JDK.contains(cells[0]) ? "execution" : "cpu");
        List<RecordedEvent> parks = event.equals("lock") ? parks(scratchFolder) : List.of();
        samples.put(event, Long.parseLong(cells[2]) + parks.size());
        if (cells[3].isEmpty()) return;
        long parkedNanos =
                parks.stream().mapToLong(park -> park.getDuration().toNanos()).sum();
        weights.put(event, Long.parseLong(cells[3]) * (event.equals("wall") ? WALL_INTERVAL_NANOS : 1) + parkedNanos);
    }

    /** async-profiler's parks are waits for locks too, and the list leaves them out. */
    private List<RecordedEvent> parks(Path scratchFolder) throws IOException {
        Path plain = scratchFolder.resolve(file.getFileName() + ".jfr");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            Files.write(plain, in.readAllBytes());
        }
        return RecordingFile.readAllEvents(plain).stream()
                .filter(event -> event.getEventType().getName().equals("jdk.ThreadPark"))
                .toList();
    }
}
