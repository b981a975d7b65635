package dev.hotline.resolver;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.producer.CodeChanges;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.resolver.space.NaiveSpace;
import dev.hotline.store.code.TableStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs go through the real client, or a producer of format 1, and the resolver, and must count as a frame-by-frame model does. */
class CountingTest {
    private static final int SPAN = 400;
    private static final long WALL_MINUS_MONOTONIC_NANOS = 1_700_000_000_000_000_000L;
    private static final List<Event> EVENTS =
            List.of(new Event("cpu-clock", "nanoseconds"), new Event("faults", "count"));

    private record Compiled(SourceFunction function, Kind kind, NavigableMap<Integer, Position> rows) {}

    private record Resolved(Site site, boolean inlined, boolean inNoMemory) {}

    private final NaiveSpace<Object> space = new NaiveSpace<>();
    private final List<Consumer<CodeChanges>> history = new ArrayList<>();
    private final Tally expected = new Tally();
    private final Tally actual = new Tally();

    static Stream<Arguments> seeds() {
        return LongStream.range(0, 40).boxed().flatMap(seed -> Stream.of(Arguments.of(seed, 1), Arguments.of(seed, 2)));
    }

    @ParameterizedTest(name = "seed {0}, format {1}")
    @MethodSource("seeds")
    void linesAndStacksAgreeWithTheModel(long seed, int format) {
        run(seed, format, ResolverSettings.ALL_STACKS);

        assertThat(actual.lines).isEqualTo(expected.lines);
        assertThat(actual.stacks).isEqualTo(expected.stacks);
        assertThat(actual.downSampled).isFalse();
    }

    @ParameterizedTest(name = "seed {0}, format {1}")
    @CsvSource({"4, 1", "5, 1", "8, 1", "9, 1", "4, 2", "5, 2", "8, 2", "9, 2"})
    void downSamplingKeepsLinesExactAndTheSumsOfStacks(long seed, int format) {
        run(seed, format, 20);

        assertThat(actual.lines).isEqualTo(expected.lines);
        assertThat(actual.downSampled).isTrue();
        assertThat(expected.stacks.keySet())
                .containsAll(actual.stacks.keySet())
                .hasSizeGreaterThan(2 * actual.stacks.size());
        for (int column : new int[] {0, 1})
            assertThat(sumsBySeries(actual, column)).isEqualTo(sumsBySeries(expected, column));
    }

    private static Map<Object, Long> sumsBySeries(Tally tally, int column) {
        return tally.stacks.entrySet().stream()
                .collect(Collectors.toMap(
                        stack -> stack.getKey().get(0),
                        stack -> stack.getValue().get(column),
                        Long::sum));
    }

    private void run(long seed, int format, long stackBudget) {
        Random random = new Random(seed);
        Set<String> kept = seed % 4 == 3 ? Set.of("thread", "route", "host") : Set.of();
        boolean weighted = seed % 2 == 1;
        int changePercent = new int[] {0, 1, 20}[(int) (seed % 3)];
        long stepNanos = seed % 10 == 7 ? 10_000_000_000L : 100_000_000L;
        PartitionResolver resolver =
                new Resolver(TableStore.inHeap(64 << 20), new ResolverSettings(kept, stackBudget)).newPartition();
        Random flushes = new Random(seed);
        MemorySink sink = new MemorySink((topic, offset, record) -> {
            if (topic == Topic.CODE) resolver.addCode(offset, 0, record);
            else resolver.countBatch(0, record);
            if (flushes.nextInt(5) == 0) resolver.flush(actual);
        });
        try (HotlineProducer producer = HotlineProducer.builder().blocking().writeTo(sink)) {
            ProfiledProcess process = producer.process(
                    new ProcessLabels("shop", "1", Map.of("host", "a", "pid", "7")),
                    changes -> history.forEach(change -> change.accept(changes)),
                    timeNanos -> timeNanos + WALL_MINUS_MONOTONIC_NANOS);
            AddressRecords ofFormat1 = new AddressRecords(Wire.epoch(1).toBuilder()
                    .setVersion("1")
                    .addAllLabels(Labels.toWire(Map.of("host", "a", "pid", "7")))
                    .setWallNanos(WALL_MINUS_MONOTONIC_NANOS)
                    .build());
            long timeNanos = 0;
            for (int step = 0; step < 2000; step++, timeNanos += random.nextLong(stepNanos)) {
                if (step < 30 || random.nextInt(100) < changePercent)
                    change(random, timeNanos).accept(format == 1 ? ofFormat1 : process);
                else if (format == 1) ofFormat1.sample(sample(random, timeNanos, weighted, kept));
                else process.sample(forClient(sample(random, timeNanos, weighted, kept)));
                if (format == 1 && step % 200 == 199) ofFormat1.sendTo(sink, step == 1999);
            }
        }
        resolver.flush(actual);
        assertThat(resolver.openEpochs()).isZero();
        assertThat(resolver.queuedChanges()).isZero();
    }

    private Consumer<CodeChanges> change(Random random, long timeNanos) {
        long address = random.nextInt(SPAN);
        long sizeBytes = 1L + random.nextInt(40);
        Consumer<CodeChanges> change;
        switch (random.nextInt(8)) {
            case 0 -> {
                space.unload(timeNanos, address, sizeBytes);
                change = changes -> changes.unload(timeNanos, address, sizeBytes);
            }
            case 1 -> {
                long from = space.anyStart(random);
                space.move(timeNanos, from, address, sizeBytes);
                change = changes -> changes.move(timeNanos, from, address, sizeBytes);
            }
            case 2 -> {
                MappedModule module = random.nextBoolean()
                        ? MappedModule.ANONYMOUS
                        : new MappedModule(random.nextBoolean() ? "lib" : "libc.so.6", "ab", Kind.NATIVE);
                space.map(timeNanos, address, 3 * sizeBytes, 16, module);
                change = changes -> changes.map(timeNanos, address, 3 * sizeBytes, module, 16);
            }
            default -> {
                Compiled compiled =
                        new Compiled(function(random), Kind.ofWireNumber(random.nextInt(8)), new TreeMap<>());
                for (int row = random.nextInt(5); row > 0; row--)
                    compiled.rows.put(random.nextInt(40), position(random));
                TableBuilder table = new TableBuilder(compiled.function);
                compiled.rows.forEach(table::row);
                space.load(timeNanos, address, sizeBytes, compiled);
                change = changes -> changes.load(timeNanos, address, sizeBytes, table.build(compiled.kind, "tier"));
            }
        }
        history.add(change);
        return change;
    }

    private static SourceFunction function(Random random) {
        return new SourceFunction("f" + random.nextInt(2), "a.js", 1, 1);
    }

    private static Position position(Random random) {
        Position call = random.nextInt(3) == 0 ? position(random) : null;
        return new Position(
                function(random),
                "a.js",
                random.nextInt(3),
                1,
                random.nextInt(2) - 1,
                random.nextInt(4) == 0,
                false,
                call);
    }

    private AddressRecords.Taken sample(Random random, long timeNanos, boolean weighted, Set<String> kept) {
        Event event = EVENTS.get(random.nextInt(10) / 9);
        long weight = weighted ? random.nextInt(1000) : 10;
        long[] addresses = random.longs(1 + random.nextInt(7), 0, SPAN + 20)
                .map(address -> random.nextBoolean() ? address : address / 100 * 100)
                .toArray();
        int thread = 1 + random.nextInt(3);
        String route = "/" + random.nextInt(2);
        boolean cut = random.nextInt(10) == 0;
        int unconfirmed = random.nextInt(10) / 9;

        long wallMillis = (timeNanos + WALL_MINUS_MONOTONIC_NANOS) / 1_000_000;
        Map<String, String> labels =
                kept.isEmpty() ? Map.of() : Map.of("host", "a", "route", route, "thread", "" + thread);
        Series series = new Series(
                wallMillis / 60_000 * 60_000, "shop", "1", labels, EventType.implied(event.name(), event.unit()));
        List<Resolved> frames = Arrays.stream(addresses)
                .boxed()
                .flatMap(address -> resolve(address, timeNanos).stream())
                .toList();
        int broken = cut || frames.stream().skip(1).anyMatch(Resolved::inNoMemory) ? 1 : 0;
        Site self = frames.getFirst().site;
        Set<Kind> program = Set.of(Kind.INTERPRETED, Kind.BASELINE, Kind.OPTIMIZED, Kind.WASM);
        Site charged = frames.stream()
                .map(Resolved::site)
                .filter(site -> !site.position().hidden())
                .filter(site -> program.contains(site.kind())
                        || (site.kind() == Kind.UNKNOWN && site.position().line() != null))
                .findFirst()
                .or(() -> frames.stream()
                        .map(Resolved::site)
                        .dropWhile(site -> site.kind() == Kind.KERNEL
                                || "libc.so.6".equals(site.module())
                                || (site.kind() == Kind.NATIVE
                                        && site.position().hidden()))
                        .findFirst()
                        .filter(site -> site.kind() == Kind.NATIVE))
                .orElse(self);
        expected.line(new LineRow(
                series,
                self,
                new Counts(
                        1,
                        0,
                        0,
                        weight,
                        0,
                        0,
                        new Amount(unconfirmed, unconfirmed * weight),
                        new Amount(broken, broken * weight),
                        Amount.ZERO)));
        expected.line(new LineRow(series, charged, new Counts(0, 1, 0, 0, weight, 0)));
        frames.stream()
                .map(Resolved::site)
                .distinct()
                .forEach(site -> expected.line(new LineRow(series, site, Counts.ZERO.withTotal(1, weight))));
        List<Object> stack = new ArrayList<>(List.of(series));
        frames.forEach(frame -> stack.addAll(List.of(frame.site, frame.inlined)));
        expected.addStack(stack, 1, weight);

        return new AddressRecords.Taken(
                event, timeNanos, weight, thread, route, (cut ? 1 : 0) + 2 * unconfirmed, addresses);
    }

    private static Sample forClient(AddressRecords.Taken taken) {
        Sample sample = Sample.of(taken.event(), taken.timeNanos(), taken.weight(), taken.stack())
                .onThread(taken.thread())
                .labelled(Map.of("route", taken.route()));
        sample = taken.flags() % 2 == 1 ? sample.cut() : sample;
        return taken.flags() >= 2 ? sample.unconfirmed() : sample;
    }

    private List<Resolved> resolve(long address, long timeNanos) {
        NaiveSpace.Found<Object> found = space.find(address, timeNanos);
        if (found == null || found.content().equals(MappedModule.ANONYMOUS)) {
            return List.of(new Resolved(Site.unresolved(Reason.NO_CODE_AT_ADDRESS), false, found == null));
        }
        if (found.content() instanceof MappedModule module)
            return List.of(new Resolved(Site.inModule(module, found.offset(), null), false, false));
        Compiled code = (Compiled) found.content();
        Position position = code.rows.isEmpty()
                ? Position.somewhereIn(code.function)
                : requireNonNullElse(code.rows.floorEntry((int) found.offset()), code.rows.firstEntry())
                        .getValue();
        List<Resolved> frames = new ArrayList<>();
        for (; position != null; position = position.inlinedInto()) {
            frames.add(new Resolved(
                    Site.resolved(position.withInlinedInto(null), code.kind, "tier", false),
                    position.inlinedInto() != null,
                    false));
        }
        return frames;
    }
}
