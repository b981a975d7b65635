package dev.hotline.resolver;

import static dev.hotline.resolver.Wire.batch;
import static dev.hotline.resolver.Wire.bytes;
import static dev.hotline.resolver.Wire.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.CodeTable;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.protocol.wire.SymbolsEntry;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TableSource;
import dev.hotline.store.symbols.TablesAtHand;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionResolverTest {
    private static final long LIMIT_MILLIS = TimeUnit.MINUTES.toMillis(75);

    private final TableStore store = TableStore.inHeap(16 << 20);
    private final PartitionResolver resolver = new Resolver(store, new ResolverSettings(Set.of(), 100)).newPartition();

    private Tally flush() {
        Tally tally = new Tally();
        resolver.flush(tally);
        return tally;
    }

    @Test
    void codeReadAheadOfABatchChangesNoAnswer() throws Exception {
        resolver.addCode(0, 0, bytes(load(1, 1, "first")));
        resolver.addCode(1, 0, bytes(load(1, 2, "second")));

        resolver.countBatch(0, bytes(batch(1, 1, 0)));
        resolver.countBatch(0, bytes(batch(1, 2, 0)));
        resolver.countBatch(0, bytes(batch(1, 2, 1)));

        assertThat(flush().selfCounts()).isEqualTo(Map.of("first", 1L, "code lost", 1L, "second", 1L));
    }

    @Test
    void batchesAfterAGapInTheCodeAreCodeLost() throws Exception {
        resolver.addCode(0, 0, bytes(load(1, 1, "first")));
        resolver.addCode(1, 0, bytes(load(1, 3, "third")));
        resolver.addCode(2, 0, bytes(load(2, 2, "never opened")));

        for (int sequence = 1; sequence <= 3; sequence++) resolver.countBatch(0, bytes(batch(1, sequence, 2)));
        resolver.countBatch(0, bytes(batch(2, 2, 2)));

        assertThat(flush().selfCounts()).isEqualTo(Map.of("first", 1L, "code lost", 3L));
    }

    @Test
    void repeatedCodeRecordChangesNothing() throws Exception {
        resolver.addCode(0, 0, bytes(load(1, 1, "first")));
        resolver.addCode(1, 0, bytes(load(1, 2, "second")));
        resolver.addCode(2, 0, bytes(load(1, 1, "first")));

        resolver.countBatch(0, bytes(batch(1, 2, 2)));

        assertThat(flush().selfCounts()).isEqualTo(Map.of("second", 1L));
    }

    @Test
    void epochAgesByKafkaTimeAndTakesItsTablesWithIt() throws Exception {
        resolver.addCode(0, 1000, bytes(load(1, 1, "f")));

        resolver.countBatch(1000 + LIMIT_MILLIS, bytes(batch(1, 1, 0)));
        assertThat(resolver.openEpochs()).isOne();
        resolver.countBatch(1001 + LIMIT_MILLIS, bytes(batch(1, 1, 0)));

        assertThat(resolver.openEpochs()).isZero();
        assertThat(store.privateBytes()).isZero();
        assertThat(flush().selfCounts()).isEqualTo(Map.of("f", 1L, "code lost", 1L));
    }

    @Test
    void rebuildForgetsEpochsThatClosedBeforeItsFirstBatch() throws Exception {
        PartitionResolver rebuilt = new Resolver(store, new ResolverSettings(Set.of(), 100)).resumePartition(10);
        for (int epoch = 0; epoch <= 10; epoch++) {
            rebuilt.addCode(0, 0, bytes(load(epoch, 1, "f")));
            rebuilt.addCode(
                    0,
                    0,
                    bytes(CodeRecord.newBuilder()
                            .setFormat(1)
                            .setEpoch(Wire.epoch(epoch))
                            .setClosingBatchOffset(epoch)));

            assertThat(rebuilt.openEpochs()).isEqualTo(epoch / 10);
        }
    }

    private static byte[] closing(long epoch) {
        SampleBatch.Builder batch = batch(epoch, 1, 0);
        batch.getHeaderBuilder().setClosesEpoch(true);
        return bytes(batch);
    }

    @Test
    void newCodeNeverGetsTheCachedFramesOfCodeThatIsGone() throws Exception {
        for (int epoch = 0; epoch < 7 * 16_000; epoch++) {
            resolver.addCode(0, 0, bytes(load(epoch, 1, "f" + epoch % 7)));
            resolver.countBatch(0, closing(epoch));
        }

        assertThat(flush().selfCounts())
                .hasSize(7)
                .allSatisfy((_, samples) -> assertThat(samples).isEqualTo(16_000));
    }

    @Test
    void oldAndNewEpochsKeepTheirOwnCopiesOfATableWhileTheStoreIsRenewed(@TempDir Path folder) throws Exception {
        Tally tally = new Tally();
        try (TableStore shared = TableStore.shared(folder, 4 << 20, 0, _ -> {});
                PartitionResolver partition = new Resolver(shared, new ResolverSettings(Set.of(), 0)).newPartition()) {
            partition.addCode(0, 0, bytes(load(1, 1, "f")));
            Files.delete(folder.resolve("layout-2/catalog-1"));
            shared.refresh();
            partition.addCode(0, 0, bytes(load(2, 1, "f")));

            partition.countBatch(0, closing(1));
            partition.countBatch(0, closing(2));
            partition.flush(tally);
        }
        assertThat(tally.selfCounts()).isEqualTo(Map.of("f", 2L));
    }

    @Test
    void unrecognisedKindIsUnknownAndKeepsItsFunction() throws Exception {
        CodeRecord.Builder code = load(1, 1, "f");
        code.getEventsBuilder(0).getLoadBuilder().setKindValue(99);
        resolver.addCode(0, 0, bytes(code));

        resolver.countBatch(0, bytes(batch(1, 1, 0)));

        assertThat(flush().lines.keySet())
                .extracting(key -> key.get(1))
                .containsExactly(
                        Site.resolved(Position.somewhereIn(SourceFunction.named("f")), Kind.UNKNOWN, null, false));
    }

    @Test
    void shedSamplesAreARowOfTheirOwn() throws Exception {
        SampleBatch.Builder report = SampleBatch.newBuilder()
                .setFormat(1)
                .setHeader(batch(1, 1, 0).getHeaderBuilder().setShedSamples(7));

        resolver.countBatch(130_000, bytes(report));

        assertThat(flush().lines)
                .isEqualTo(Map.of(
                        List.of(new Series(120_000, "shop", "", Map.of(), EventType.implied("cpu", "")), Site.NOWHERE),
                        Counts.ofShed(new Amount(7, 0))));
    }

    @Test
    void sitesAreRenumberedWithoutChangingAnAnswer() throws Exception {
        CodeRecord.Builder code = load(1, 1, "f");
        code.addEvents(CodeEvent.newBuilder()
                .setAddress(1 << 20)
                .setSizeBytes(1 << 30)
                .setMapping(CodeEvent.Mapping.newBuilder().setModule("lib")));
        resolver.addCode(0, 0, bytes(code));
        for (int round = 0; round < 15; round++) {
            SampleBatch.Builder batch = batch(1, 1, 0);
            for (int node = 1; node <= 20_000; node++) {
                batch.addAddressDeltas(node == 1 ? (round + 1L) << 20 : 1)
                        .addNodeClimbs(1)
                        .addNodeAddresses(node)
                        .addSampleTimeDeltasNanos(0)
                        .addSampleNodes(node);
            }
            resolver.countBatch(0, bytes(batch));

            assertThat(flush().selfCounts()).isEqualTo(Map.of("f", 1L, "no symbols", 20_000L));
        }
    }

    static Stream<Arguments> badBatches() {
        return Stream.of(
                Arguments.of(batch(1, 1, 0).setFormat(3), "format is 3; this release reads formats 1 and 2"),
                Arguments.of(batch(1, 1, 0).clearHeader(), "the service has no name"),
                Arguments.of(batch(1, 1, 0).setNodeAddresses(0, 1), "node 0 names address 1, and the batch has 1"),
                Arguments.of(batch(1, 1, 0).setNodeClimbs(0, 1), "node 0 has depth 0; expected 1 to 4096"),
                Arguments.of(
                        batch(1, 1, 0).setSampleNodes(0, -1), "sample 0 names node 4294967295, and the batch has 1"),
                Arguments.of(batch(1, 1, 0).addSampleLabelSets(1), "sample 0 names label set 1, and the batch has 0"),
                Arguments.of(batch(1, 1, 0).addAddressDeltas(0), "address 1 is not above the one before it"),
                Arguments.of(batch(1, 1, 0).addSampleNodes(0), "its sample columns differ in length"),
                Arguments.of(batch(1, 1, 0).addSampleWeights(-1), "sample 0 weighs 2^47 or more"),
                Arguments.of(
                        batch(1, 1, 0).setSampleTimeDeltasNanos(0, -1),
                        "its epoch's clocks date its samples before 1970"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badBatches")
    void badBatchNamesItsFaultAndCountsNothing(SampleBatch.Builder batch, String cause) {
        assertThatThrownBy(() -> resolver.countBatch(0, bytes(batch)))
                .isInstanceOf(BadRecordException.class)
                .hasMessage(cause);
        assertThat(flush().lines).isEmpty();
    }

    @Test
    void codeRecordWithABadTableLeavesNothingBehind() {
        CodeRecord.Builder code = load(1, 1, "f");
        code.addEvents(code.getEvents(0))
                .getEventsBuilder(1)
                .getLoadBuilder()
                .setTable(CodeTable.newBuilder().setFunction(3).build().toByteString());

        assertThatThrownBy(() -> resolver.addCode(0, 0, bytes(code)))
                .hasMessage("event 1: a table names function 3, and has 0");
        assertThat(resolver.openEpochs()).isZero();
        assertThat(store.privateBytes()).isZero();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void damagedRecordsAreRejectedOrCountedConsistently(long seed) {
        Random random = new Random(seed);
        int rejected = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] code = bytes(load(round, 1, "f"));
            byte[] batch = bytes(batch(round, 1, 0)
                    .addNodeClimbs(0)
                    .addNodeAddresses(0)
                    .addSampleTimeDeltasNanos(1)
                    .addSampleNodes(1));
            byte[] damaged = random.nextBoolean() ? code : batch;
            for (int hits = random.nextInt(3); hits >= 0; hits--)
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            try {
                resolver.addCode(0, 0, code);
                resolver.countBatch(0, Arrays.copyOf(batch, batch.length - random.nextInt(20) / 19));
            } catch (BadRecordException _) {
                rejected++;
            }
        }
        Counts sum = flush().lines.values().stream().reduce(Counts.ZERO, Counts::plus);
        assertThat(rejected).isBetween(5000, 19_000);
        assertThat(sum.self()).isEqualTo(sum.charged()).isBetween(1L, 2L * (20_000 - rejected));
    }

    @Test
    void onlyThePartitionThatNeedsATableWaitsForIt() throws Exception {
        TablesAtHand tables = new TablesAtHand(List.of(NativeWire.table("ab", 3, "native", 1)));
        CompletableFuture<Void> arrival = new CompletableFuture<>();
        TableSource slow = new TableSource() {
            @Override
            public List<SymbolsEntry> entriesOf(String buildId) {
                return tables.entriesOf(buildId);
            }

            @Override
            public long version() {
                return 0;
            }

            @Override
            public Future<MemorySegment> fetch(SymbolsEntry entry) {
                return arrival.thenApply(_ -> tables.fetch(entry).resultNow());
            }
        };
        Resolver thread = new Resolver(
                store,
                new Symbols(store, slow, warning -> Assertions.fail(warning.toString())),
                new ResolverSettings(Set.of(), 100));
        PartitionResolver waiting = thread.newPartition();
        PartitionResolver other = thread.newPartition();
        waiting.addCode(0, 0, bytes(NativeWire.map(1, "ab")));
        other.addCode(0, 0, bytes(load(2, 1, "jit")));

        assertThat(waiting.countBatch(0, bytes(batch(1, 1, 0)))).isFalse();
        assertThat(other.countBatch(0, bytes(batch(2, 1, 0)))).isTrue();
        assertThat(waiting.countBatch(0, bytes(batch(1, 1, 0)))).isFalse();
        arrival.complete(null);
        assertThat(waiting.countBatch(0, bytes(batch(1, 1, 0)))).isTrue();

        Tally tally = new Tally();
        waiting.flush(tally);
        other.flush(tally);
        assertThat(tally.selfCounts()).isEqualTo(Map.of("native", 1L, "jit", 1L));
    }
}
