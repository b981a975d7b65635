package dev.hotline.bench.soak;

import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Samples by service and line, over all time, as the API gives them. For any thread. */
final class LineSums implements CountSink {
    record Line(
            String service,
            @Nullable String function,
            @Nullable String file,
            @Nullable Integer number) {
        @Override
        public String toString() {
            return service + ": " + function + " at " + file + ":" + number;
        }
    }

    private record Samples(long self, long total) {
        static final Samples NONE = new Samples(0, 0);

        Samples plus(Samples other) {
            return new Samples(self + other.self, total + other.total);
        }
    }

    private final Map<Line, Samples> sums = new HashMap<>();

    synchronized void add(Line line, long self, long total) {
        if (self != 0 || total != 0) sums.merge(line, new Samples(self, total), Samples::plus);
    }

    @Override
    public void line(LineRow row) {
        // The API leaves out deoptimizations unless it is asked for them.
        if (!row.series().type().isOfProcessor()) return;
        Position at = row.site().position();
        add(
                new Line(row.series().service(), at.function().name(), at.file(), at.line()),
                row.counts().self(),
                row.counts().total());
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {}

    synchronized long sampleCount() {
        return sums.values().stream().mapToLong(Samples::self).sum();
    }

    synchronized int lineCount() {
        return sums.size();
    }

    /** Once nothing adds to either. */
    List<String> differencesFrom(LineSums expected) {
        return Stream.concat(sums.keySet().stream(), expected.sums.keySet().stream())
                .distinct()
                .filter(line -> !of(line).equals(expected.of(line)))
                .map(line -> line + " has " + of(line) + ", and not " + expected.of(line))
                .sorted()
                .toList();
    }

    /** Says how they compare, and adds a failure if any differ. */
    void report(String holder, LineSums expected, Path folder, List<String> failures) throws IOException {
        List<String> differences = differencesFrom(expected);
        Soak.say(String.format(
                Locale.ROOT, "%s has %,d samples, and %,d sums differ.", holder, sampleCount(), differences.size()));
        if (differences.isEmpty()) return;
        Path list = Files.write(folder.resolve(holder + "-differences.log"), differences);
        failures.add("sums in " + holder + " differ from those with no fault; see " + list + ". The first: "
                + differences.getFirst());
    }

    private Samples of(Line line) {
        return sums.getOrDefault(line, Samples.NONE);
    }
}
