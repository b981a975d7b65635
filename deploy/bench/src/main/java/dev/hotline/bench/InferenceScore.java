package dev.hotline.bench;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.host.linux.Proc;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.StackSample;
import dev.hotline.protocol.code.Position;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.v8.V8Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds what a jitdump says of each sample in optimized code, with and without inference, to what V8's log says. */
final class InferenceScore {
    long samples;
    long wrong;
    long mended;
    long spoiled;
    long rightFunctions;

    /** The capture is of one process, with one thread of JavaScript. */
    InferenceScore(Path capture) throws IOException {
        List<StackSample> all = new ArrayList<>();
        new PerfData(capture.resolve("perf.data"), System.err::println).forEachSample(sample -> all.add(sample.copy()));
        List<@Nullable Position> truth = positions(capture, all, /* usesLog= */ true, /* infers= */ false);
        List<@Nullable Position> stated = positions(capture, all, /* usesLog= */ false, /* infers= */ false);
        List<@Nullable Position> inferred = positions(capture, all, /* usesLog= */ false, /* infers= */ true);
        for (int sample = 0; sample < all.size(); sample++) {
            Position right = truth.get(sample);
            if (right == null || right.file() == null || right.line() == null) continue;
            boolean wasRight = isSamePlace(stated.get(sample), right);
            Position guess = inferred.get(sample);
            samples++;
            if (!wasRight) wrong++;
            if (!wasRight && isSamePlace(guess, right)) mended++;
            if (wasRight && !isSamePlace(guess, right)) spoiled++;
            if (guess != null && guess.function().equals(right.function())) rightFunctions++;
        }
    }

    private static boolean isSamePlace(@Nullable Position given, Position right) {
        return given != null
                && Arrays.asList(given.file(), given.line(), given.column())
                        .equals(Arrays.asList(right.file(), right.line(), right.column()));
    }

    private static List<@Nullable Position> positions(
            Path capture, List<StackSample> samples, boolean usesLog, boolean infers) throws IOException {
        V8Logs logs = new V8Logs();
        Path dump = capture.resolve("jit-" + samples.getFirst().pid() + ".dump");
        if (usesLog)
            Proc.list(capture).stream()
                    .filter(file -> file.toString().endsWith(".log"))
                    .forEach(log -> logs.add(log, 0));
        Deque<JitChange> changes =
                new ArrayDeque<>(new JitDumpReader(dump, SourceMaps.none(), infers, logs).readAvailable());
        NavigableMap<Long, JitChange.Load> loads = new TreeMap<>();
        Map<JitChange.Load, NavigableMap<Integer, Position>> tables = new HashMap<>();
        List<@Nullable Position> positions = new ArrayList<>();
        for (StackSample sample : samples) {
            while (!changes.isEmpty() && changes.element().time() <= sample.timeNanos()) {
                if (!(changes.remove() instanceof JitChange.Load load)) continue;
                loads.subMap(load.address(), load.address() + load.sizeBytes()).clear();
                loads.put(load.address(), load);
            }
            long address = sample.address(0);
            Map.Entry<Long, JitChange.Load> below = loads.floorEntry(address);
            if (below == null || address - below.getKey() >= below.getValue().sizeBytes()) {
                positions.add(null);
                continue;
            }
            NavigableMap<Integer, Position> rows = tables.computeIfAbsent(
                    below.getValue(),
                    load -> Tables.rows(Tables.parse(load.code().toWire().getTable())));
            positions.add(
                    rows.isEmpty()
                            ? null
                            : requireNonNullElse(rows.floorEntry((int) (address - below.getKey())), rows.firstEntry())
                                    .getValue());
        }
        return positions;
    }
}
