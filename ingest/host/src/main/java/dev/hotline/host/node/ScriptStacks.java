package dev.hotline.host.node;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.cpuprofile.CpuProfileReader;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.host.linux.Switches;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.LiveCode;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The JavaScript stacks that V8's profiler has lately seen on one main thread. It samples by the wall clock, and knows no
 * native code. So our own samples say when the thread ran generated code, and each takes the nearest stack that fits it.
 */
final class ScriptStacks {
    /** Longer than any sample waits. */
    private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(40);

    private static final long MAX_APART_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int MAX_PROFILE_BYTES = 16 << 20;
    private static final int MAX_ENTRIES = 50_000;

    private static final int MAX_V8_DEPTH = 255;

    /** Apart from those of Python's code. */
    private static final long FIRST_ADDRESS = CodeEntry.FIRST_ADDRESS + CodeEntry.FIRST_ADDRESS / 2;

    /** V8's signal wakes a thread that waits, and its handler has run by then. */
    private static final long WAKING_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** {@code endsInScript} is false if its innermost frame is a native function. */
    private record Stack(List<CodeEntry> frames, boolean endsInScript) {}

    private final SourceMaps maps;
    private final NavigableMap<Long, Stack> byTime = new TreeMap<>();
    private final Map<Position, CodeEntry> entries = new HashMap<>();
    private long nextAddress = FIRST_ADDRESS;
    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos;

    /** The time of the first sample in JavaScript that is later than every profile, or 0. */
    private long waitingSinceNanos;

    private boolean hasStalled;

    ScriptStacks(SourceMaps maps) {
        this.maps = maps;
    }

    /** The time of the newest profile's last sample, or 0. */
    long lastNanos() {
        return lastNanos;
    }

    /** Whether JavaScript has been running for long, and no profile has come. */
    boolean hasStalled() {
        return hasStalled;
    }

    /** It leaves out the samples that were taken of a waiting thread. */
    void add(Path file, Switches switches) throws IOException {
        ImportedProcess process;
        try (InputStream in = Files.newInputStream(file)) {
            process = CpuProfileReader.readByItsOwnClock(in.readNBytes(MAX_PROFILE_BYTES), maps::originalOfImported)
                    .processes()
                    .getFirst();
        } catch (BadProfileException e) {
            throw new IOException("a profile of its JavaScript cannot be read: " + e.getMessage(), e);
        }
        waitingSinceNanos = 0;
        if (entries.size() > MAX_ENTRIES) entries.clear();
        IdentityHashMap<long[], Optional<Stack>> stacks = new IdentityHashMap<>();
        for (ImportedProcess.Entry sample : process.entries()) {
            firstNanos = Math.min(firstNanos, sample.unixNanos());
            lastNanos = sample.unixNanos();

            if (switches.nanosSinceWaking(lastNanos) < WAKING_NANOS) continue;
            stacks.computeIfAbsent(sample.addresses(), addresses -> stackOf(addresses, process))
                    .ifPresent(stack -> byTime.put(sample.unixNanos(), stack));
        }
        byTime.headMap(lastNanos - KEPT_NANOS).clear();
    }

    /** Empty if it is in no script, as when the thread is idle. */
    private Optional<Stack> stackOf(long[] addresses, ImportedProcess process) {
        List<Position> positions = LongStream.of(addresses)
                .mapToObj(process.profile.frames::positionAt)
                .toList();
        if (positions.stream().allMatch(each -> each.function().file() == null)) return Optional.empty();
        SourceFunction innermost = positions.getFirst().function();
        String name = requireNonNullElse(innermost.name(), "");

        return Optional.of(new Stack(
                positions.stream()
                        .map(position -> entries.computeIfAbsent(position, this::newEntry))
                        .toList(),
                innermost.file() != null || name.startsWith("RegExp:") || name.startsWith("(inlined into ")));
    }

    private CodeEntry newEntry(Position position) {
        return new CodeEntry(
                nextAddress++,
                1,
                () -> new TableBuilder(position.function()).row(0, position).build(Kind.UNKNOWN, "V8's profiler"));
    }

    /** A sample with no generated code on its stack, or with no stack near it, keeps its own frames. */
    StackSample rewrite(StackSample sample, LiveCode code) {
        long timeNanos = sample.timeNanos();
        if (timeNanos > lastNanos && code.mayBeGenerated(sample.address(0))) {
            if (waitingSinceNanos == 0) waitingSinceNanos = timeNanos;
            hasStalled |= timeNanos - waitingSinceNanos > KEPT_NANOS;
        }
        if (timeNanos < firstNanos
                || timeNanos > lastNanos
                || LongStream.of(sample.addresses()).noneMatch(code::mayBeGenerated)) return sample;
        boolean endsInScript = code.mayBeGenerated(sample.address(0));
        Optional<Stack> nearest = Stream.of(
                        byTime.subMap(timeNanos - MAX_APART_NANOS, true, timeNanos, true)
                                .reversed(),
                        byTime.subMap(timeNanos, timeNanos + MAX_APART_NANOS))
                .flatMap(
                        side -> side.entrySet().stream()
                                .filter(each -> each.getValue().endsInScript || !endsInScript)
                                .findFirst()
                                .stream())
                .min(Comparator.comparingLong(each -> Math.abs(each.getKey() - timeNanos)))
                .map(Map.Entry::getValue);
        if (nearest.isEmpty()) return sample;
        List<CodeEntry> frames = nearest.get().frames;
        long[] addresses = frames.stream().mapToLong(entry -> entry.address).toArray();
        StackSample named = sample.withStack(addresses, addresses.length, addresses.length >= MAX_V8_DEPTH);
        named.setCodeEntries(frames);
        return named;
    }
}
