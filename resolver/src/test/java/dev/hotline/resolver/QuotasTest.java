package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.Quotas;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class QuotasTest {
    private static final long AHEAD_MILLIS = 600_000;

    private final Resolver resolver = new Resolver(
            TableStore.inHeap(64 << 20),
            new ResolverSettings(Set.of(), 100, new Quotas(1 << 20, 3, 2, 4, AHEAD_MILLIS, Quotas.NONE.epochMillis())));
    private final PartitionResolver partition = resolver.newPartition();

    private static byte[] code(String service, String host, long epoch, long sequence, String function) {
        CodeRecord.Builder record = Wire.load(epoch, sequence, function);
        record.getEpochBuilder().setService(service).addAllLabels(Labels.toWire(Map.of("host", host)));
        return Wire.bytes(record);
    }

    private static SampleBatch.Builder batch(String service, long epoch, long sequence) {
        SampleBatch.Builder batch = Wire.batch(epoch, sequence, 0);
        batch.getHeaderBuilder().getEpochBuilder().setService(service);
        return batch;
    }

    private Map<String, Long> flush() {
        Tally tally = new Tally();
        partition.flush(tally);
        return tally.selfCounts();
    }

    /** Returns how many records were taken before one was not. */
    private int flood(long epoch) {
        for (int sequence = 1; sequence < 10_000; sequence++) {
            try {
                partition.addCode(0, 0, code("greedy", "a", epoch, sequence, "x".repeat(4000) + sequence));
            } catch (BadRecordException e) {
                assertThat(e).hasMessageContainingAll("over 1 MiB", "--service-memory");
                return sequence - 1;
            }
        }
        throw new AssertionError("nothing was rejected");
    }

    @Test
    void serviceThatFloodsCodeLosesOnlyItsOwnLinesAndOnlyUntilItsEpochEnds() throws Exception {
        int taken = flood(1);
        partition.addCode(0, 0, code("shop", "a", 2, 1, "good"));
        partition.countBatch(0, Wire.bytes(batch("shop", 2, 1)));
        SampleBatch.Builder last = batch("greedy", 1, taken + 1);
        last.getHeaderBuilder().setClosesEpoch(true);
        partition.countBatch(0, Wire.bytes(last));

        assertThat(taken).isBetween(200, 262);
        assertThat(flood(3)).isEqualTo(taken);
        assertThat(flush()).isEqualTo(Map.of("good", 1L, "code lost", 1L));
    }

    @Test
    void openEpochsAreCountedOverAllPartitionsAndFreedWithThem() throws Exception {
        PartitionResolver other = resolver.newPartition();
        for (int epoch = 1; epoch <= 3; epoch++) other.addCode(0, 0, code("shop", "a", epoch, 1, "f"));

        assertThatThrownBy(() -> partition.addCode(0, 0, code("shop", "b", 4, 1, "f")))
                .hasMessageContaining("3 open epochs");
        other.close();
        partition.addCode(0, 0, code("shop", "b", 4, 1, "f"));
        assertThat(partition.openEpochs()).isEqualTo(1);
    }

    @Test
    void hostThatInventsServicesLeavesRoomForOthers() throws Exception {
        partition.addCode(0, 0, code("id-1", "faulty", 1, 1, "f"));
        partition.addCode(0, 0, code("id-2", "faulty", 2, 1, "f"));

        assertThatThrownBy(() -> partition.addCode(0, 0, code("id-3", "faulty", 3, 1, "f")))
                .hasMessageContaining("its host already has 2 services");
        partition.addCode(0, 0, code("shop", "b", 4, 1, "f"));
        partition.addCode(0, 0, code("cart", "c", 5, 1, "f"));
        assertThatThrownBy(() -> partition.countBatch(0, Wire.bytes(batch("fifth", 6, 1))))
                .hasMessageContaining("already has 4 services");
        partition.closeEpochsOpenedBefore(1);
        assertThat(flush()).isEmpty();
        partition.addCode(0, 0, code("id-3", "faulty", 3, 1, "f"));
    }

    @Test
    void producersThatNameNoHostGetHalfOfTheServices() throws Exception {
        partition.countBatch(0, Wire.bytes(batch("id-1", 1, 1)));
        partition.countBatch(0, Wire.bytes(batch("id-2", 2, 1)));

        assertThatThrownBy(() -> partition.countBatch(0, Wire.bytes(batch("id-3", 3, 1))))
                .hasMessageContaining("2 services with no host label");
        partition.addCode(0, 0, code("shop", "b", 4, 1, "f"));
    }

    @Test
    void batchFromTheFutureIsRejected() throws Exception {
        SampleBatch.Builder batch = batch("shop", 1, 1);
        batch.getHeaderBuilder().getEpochBuilder().setWallNanos(TimeUnit.MILLISECONDS.toNanos(AHEAD_MILLIS + 1));

        assertThatThrownBy(() -> partition.countBatch(0, Wire.bytes(batch)))
                .hasMessageContainingAll("1970-01-01T00:10:00.001Z", "10 minutes ahead");
        partition.countBatch(1, Wire.bytes(batch));
        assertThat(flush()).isEqualTo(Map.of("code lost", 1L));
    }

    @Test
    void recordThatOnlyFitsKafkaCompressedIsRejected() {
        byte[] record = new byte[(1 << 20) + 1];

        assertThatThrownBy(() -> partition.addCode(0, 0, record))
                .hasMessage("it has 1048577 bytes; the limit is 1048576");
        assertThatThrownBy(() -> partition.countBatch(0, record))
                .hasMessage("it has 1048577 bytes; the limit is 1048576");
    }

    @Test
    void epochWithTooManyChangesIsCutOff() throws Exception {
        PartitionResolver unlimited =
                new Resolver(TableStore.inHeap(1 << 20), new ResolverSettings(Set.of(), 0)).newPartition();
        CodeEvent unload = CodeEvent.newBuilder()
                .setSizeBytes(1)
                .setUnload(CodeEvent.Unload.getDefaultInstance())
                .build();
        CodeRecord.Builder record =
                Wire.load(1, 1, "f").clearEvents().addAllEvents(Collections.nCopies(100_000, unload));
        for (int sequence = 1; sequence <= 50; sequence++) {
            unlimited.addCode(0, 0, Wire.bytes(record.setSequence(sequence)));
            unlimited.countBatch(0, Wire.bytes(Wire.batch(1, sequence, 0)));
        }

        assertThatThrownBy(() -> unlimited.addCode(0, 0, Wire.bytes(Wire.load(1, 51, "f"))))
                .hasMessageContaining("over 5000000 changes");
    }
}
