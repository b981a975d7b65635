package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Topic;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What must not grow for ever, taken each minute. */
final class Levels {
    private static final List<String> NAMES = List.of("heap", "store", "code topic");

    /** The last third of a run may peak this far above the middle one. */
    private static final double MAX_GROWTH = 1.15;

    private final List<long[]> readings = new ArrayList<>();

    void take(Pipeline pipeline, Path brokerFolder) throws IOException, InterruptedException {
        long codeBytes = Stream.of(requireNonNull(brokerFolder.toFile().listFiles()))
                .filter(partition -> partition.getName().startsWith(pipeline.cluster.name(Topic.CODE) + "-"))
                .flatMap(partition -> Stream.of(requireNonNull(partition.listFiles())))
                .filter(file -> file.getName().endsWith(".log"))
                .mapToLong(File::length)
                .sum();
        long[] bytes = {pipeline.resolvers.heapBytes(), pipeline.store.sizeBytes(), codeBytes};
        readings.add(bytes);
        Soak.say(IntStream.range(0, bytes.length)
                .mapToObj(at -> NAMES.get(at) + " " + (bytes[at] >> 20) + " MiB")
                .collect(Collectors.joining(", ")));
    }

    /** Says each one's peaks, and returns those that still grow. */
    List<String> growing() {
        int third = readings.size() / 3;
        List<String> growing = new ArrayList<>();
        for (int at = 0; at < NAMES.size(); at++) {
            long middle = peak(at, third, 2 * third);
            long last = peak(at, 2 * third, readings.size());
            Soak.say("The " + NAMES.get(at) + " peaked at " + (middle >> 20) + " MiB in the middle third, and "
                    + (last >> 20) + " in the last.");
            if ((double) last > MAX_GROWTH * (double) middle) growing.add("the " + NAMES.get(at) + " still grows");
        }
        return growing;
    }

    private long peak(int at, int from, int to) {
        return readings.subList(from, to).stream()
                .mapToLong(bytes -> bytes[at])
                .max()
                .orElse(0);
    }
}
