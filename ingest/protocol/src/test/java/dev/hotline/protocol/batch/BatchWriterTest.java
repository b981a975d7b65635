package dev.hotline.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchWriterTest {
    private record Entry(
            long timeNanos, long weight, int thread, boolean isCut, long count, List<Label> labels, List<Long> stack) {}

    private final BatchWriter writer = new BatchWriter(0, 0);
    private final List<Entry> written = new ArrayList<>();

    /** One mapping over all memory, in which an address is its own offset. */
    private final Entries everywhere = new Entries(0);

    /** Numbers each entry by its id. */
    private record Entries(AddressSpace space, long wallMinusMonotonicNanos) implements EpochEntries {
        Entries(long wallMinusMonotonicNanos) {
            this(new AddressSpace(), wallMinusMonotonicNanos);
            space.map(0, 0, Long.MIN_VALUE, 0, 1);
            space.map(0, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE, 1);
        }

        @Override
        public int numberOf(int id) {
            return id;
        }
    }

    private void add(Random random, long... stack) {
        Label label = Label.newBuilder()
                .setName("route")
                .setValue("/" + random.nextInt(5))
                .build();
        Entry entry = new Entry(
                1000L * random.nextInt(1_000_000),
                random.nextInt(3),
                random.nextInt(),
                random.nextBoolean(),
                1 + random.nextInt(2),
                random.nextBoolean() ? List.of() : List.of(label),
                LongStream.of(stack).boxed().toList());
        writer.add(entry.timeNanos, entry.weight, entry.thread, entry.isCut ? 1 : 0, stack, stack.length);
        writer.describeLast(entry.count, 0, entry.labels);
        written.add(entry);
    }

    private static byte[] recordOf(BatchColumns columns) {
        return SampleBatch.newBuilder()
                .setFormat(Limits.ENTRY_FORMAT)
                .setHeader(columns.header().toBuilder()
                        .setEpoch(Epoch.newBuilder().setService("shop"))
                        .setEvent("cycles")
                        .setCodeSequence(1))
                .build()
                .toByteString()
                .concat(columns.columns())
                .toByteArray();
    }

    private static List<Entry> read(List<BatchColumns> batches) throws BadRecordException {
        List<Entry> entries = new ArrayList<>();
        Batch batch = new Batch();
        for (BatchColumns columns : batches) {
            batch.decode(recordOf(columns));
            for (int sample = 0; sample < batch.sampleCount(); sample++) {
                List<Long> stack = new ArrayList<>();
                for (int node = batch.node(sample); node != Batch.ROOT; node = batch.nodeParents()[node])
                    stack.add(batch.frameOffsets()[batch.nodeFrames()[node]]);
                int labelSet = batch.labelSet(sample);
                entries.add(new Entry(
                        batch.timeNanos(sample),
                        batch.weight(sample),
                        batch.thread(sample),
                        batch.isCut(sample),
                        batch.count(sample),
                        labelSet == 0
                                ? List.of()
                                : batch.header().getLabelSets(labelSet - 1).getLabelsList(),
                        stack));
            }
        }
        return entries;
    }

    @Test
    void writesTheTreeOfTheSchemasExampleAndLeavesOutColumnsThatSayNothing() throws IOException {
        for (long[] stack : new long[][] {{0xb, 0xa}, {0xd}, {0xc, 0xa}})
            writer.add(7000, 1, 0, 0, stack, stack.length);

        assertThat(SampleBatch.parseFrom(writer.encode(everywhere).get(0).columns()))
                .isEqualTo(SampleBatch.newBuilder()
                        .addAllFrameEntryDeltas(List.of(1, 0, 0, 0))
                        .addAllFrameOffsetDeltas(List.of(0xaL, 1L, 1L, 1L))
                        .addAllSampleKeptFrames(List.of(0, 1, 0))
                        .addAllSampleNewFrames(List.of(2, 1, 1))
                        .setNewFrames(ByteString.fromHex("0000010002000300"))
                        .addAllSampleTimeMicros(List.of(0L, 0L, 0L))
                        .build());
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void everySampleIsReadBackAndEachDistinctCallPathIsOneNode(long seed) throws BadRecordException {
        Random random = new Random(seed);
        for (int i = 0; i < 2000; i++)
            add(random, random.longs(1 + random.nextInt(6), -seed, seed).toArray());
        Set<List<Long>> paths = new HashSet<>();
        for (Entry entry : written) {
            for (int frame = 0; frame < entry.stack.size(); frame++)
                paths.add(entry.stack.subList(frame, entry.stack.size()));
        }

        assertThat(read(writer.encode(everywhere))).containsExactlyInAnyOrderElementsOf(written);
        assertThat(writer.nodeCount()).isEqualTo(paths.size());
    }

    @Test
    void samplesThatOverflowARecordAreSplitAndKeepAllTheirFields() throws BadRecordException {
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) add(random, random.longs(2000).toArray());

        List<BatchColumns> batches = writer.encode(everywhere);

        assertThat(batches).hasSizeGreaterThan(2).allMatch(batch -> recordOf(batch).length <= Limits.MAX_RECORD_BYTES);
        assertThat(read(batches)).containsExactlyInAnyOrderElementsOf(written);
    }

    @Test
    void noSampleIsRoundedIntoAnEarlierMicrosecondOfUnixTime() throws BadRecordException {
        for (long timeNanos : new long[] {1300, 2299, 2300}) writer.add(timeNanos, 1, 0, 0, new long[] {1}, 1);

        assertThat(read(writer.encode(new Entries(700))))
                .extracting(Entry::timeNanos)
                .containsExactly(1300L, 1300L, 2300L);
    }

    @Test
    void stackPastTheLimitKeepsItsInnerFramesAndIsMarkedAsCut() throws BadRecordException {
        long[] stack = LongStream.rangeClosed(0, Limits.MAX_STACK_DEPTH).toArray();
        writer.add(1, 1, 0, 0, stack, stack.length);

        Entry entry = read(writer.encode(everywhere)).get(0);

        assertThat(entry.isCut).isTrue();
        assertThat(entry.stack)
                .isEqualTo(LongStream.range(0, Limits.MAX_STACK_DEPTH).boxed().toList());
    }
}
