package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Records of format 2 as another producer would write them, and checkpoints of their epochs. */
class EntryFormatTest {
    private final TableStore store = TableStore.inHeap(1 << 20);
    private final Resolver thread = new Resolver(store, new ResolverSettings(Set.of(), 100));
    private final PartitionResolver resolver = thread.newPartition();

    private static Map<String, Long> selfCounts(PartitionResolver partition, SampleBatch.Builder... batches)
            throws BadRecordException {
        for (SampleBatch.Builder batch : batches) partition.countBatch(0, Wire.bytes(batch));
        Tally tally = new Tally();
        partition.flush(tally);
        return tally.selfCounts();
    }

    private void addCode(CodeRecord.Builder... records) throws BadRecordException {
        for (int offset = 0; offset < records.length; offset++)
            resolver.addCode(offset, 0, Wire.bytes(records[offset]));
    }

    private Checkpoint checkpointAt(long nextCodeOffset) {
        Checkpoint.Builder checkpoint = Checkpoint.newBuilder().setNextCodeOffset(nextCodeOffset);
        Checkpoints.save(resolver, checkpoint);
        return checkpoint.build();
    }

    @Test
    void entriesCountOnThroughAnEpochsRecords() throws Exception {
        addCode(Wire.entries(1, 1, "f", "g"), Wire.entries(2, 1, "other"), Wire.entries(1, 2, "h"));

        assertThat(selfCounts(resolver, Wire.batchIn(2, 1, 1, 0), Wire.batchIn(3, 1, 2, 2), Wire.batchIn(0, 1, 2, 2)))
                .isEqualTo(Map.of("g", 1L, "h", 1L, "no code at address", 1L));
    }

    @Test
    void entryOfARecordThatTheBatchDoesNotNameIsRefusedThoughItWasRead() throws Exception {
        addCode(Wire.entries(1, 1, "f"), Wire.entries(1, 2, "g"));

        assertThatThrownBy(() -> selfCounts(resolver, Wire.batchIn(2, 1, 1, 0)))
                .hasMessage("it names entry 2, and its epoch has 1");
    }

    @Test
    void formatsDoNotMixInAnEpoch() throws Exception {
        addCode(Wire.entries(1, 1, "f"), Wire.load(2, 1, "g"));

        assertThatThrownBy(() -> addCode(Wire.load(1, 2, "h"))).hasMessage("its format is 1, and its epoch's is 2");
        assertThatThrownBy(() -> addCode(Wire.load(3, 1, "h").setFormat(2))).hasMessageContaining("the other's kind");
        assertThatThrownBy(() -> selfCounts(resolver, Wire.batch(1, 1, 0).setFormat(2)))
                .hasMessageContaining("the other's columns");
        assertThat(selfCounts(resolver, Wire.batch(1, 1, 0), Wire.batchIn(1, 2, 1, 1)))
                .isEqualTo(Map.of("code lost", 2L));
    }

    static Stream<Arguments> damagedBatches() {
        return Stream.of(
                Arguments.of(Wire.batchIn(1, 1, 1, 0).addFrameEntryDeltas(0), "its frame columns differ in length"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).addSampleTimeMicros(0), "its sample columns differ in length"),
                Arguments.of(Wire.batchIn(-1, 1, 1, 0), "it names entry 4294967295"),
                Arguments.of(
                        Wire.batchIn(1, 1, 1, 0)
                                .addAllFrameEntryDeltas(Collections.nCopies(65_536, 0))
                                .addAllFrameOffsetDeltas(Collections.nCopies(65_536, 1L)),
                        "it has 65537 frames; the limit is 65536"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setSampleKeptFrames(0, 1), "sample 0 keeps or adds more"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setSampleNewFrames(0, 2), "sample 0 keeps or adds more"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setSampleNewFrames(0, 0), "sample 0 has depth 0"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setSampleTimeMicros(0, -1), "centuries after"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setNewFrames(ByteString.fromHex("00")), "half a number"),
                Arguments.of(Wire.batchIn(1, 1, 1, 0).setNewFrames(ByteString.fromHex("0001")), "names frame 256"),
                Arguments.of(
                        Wire.batchIn(1, 1, 1, 0).setNewFrames(ByteString.fromHex("00000000")), "belong to no sample"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("damagedBatches")
    void damagedBatchIsRefusedWithItsCause(SampleBatch.Builder batch, String cause) throws Exception {
        addCode(Wire.entries(1, 1, "f"));

        assertThatThrownBy(() -> selfCounts(resolver, batch))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void restoredEpochsResolveWithNoCodeReadAgainAndLeaveNothingBehind() throws Exception {
        CodeRecord.Builder withMapping = Wire.entries(2, 1, "g");
        withMapping.addEntriesBuilder().getMappingBuilder().setModule("lib");
        addCode(Wire.entries(1, 1, "f", "g"), withMapping, Wire.entries(1, 2, "h"));
        selfCounts(resolver, Wire.batchIn(1, 1, 1, 0));

        try (PartitionResolver restored = thread.resumePartition(1)) {
            assertThat(Checkpoints.restore(checkpointAt(3), restored)).isEqualTo(3);
            resolver.close();

            assertThat(restored.queuedChanges()).isEqualTo(3);
            assertThat(selfCounts(
                            restored,
                            Wire.batchIn(1, 1, 1, 0),
                            Wire.batchIn(3, 1, 2, 2),
                            Wire.batchIn(1, 2, 1, 1),
                            Wire.batchIn(2, 2, 1, 1)))
                    .isEqualTo(Map.of("f", 1L, "g", 1L, "h", 1L, "no symbols", 1L));
        }
        assertThat(store.privateBytes()).isZero();
    }

    @Test
    void codeIsReadAgainFromTheFirstEpochThatCannotBeRestored() throws Exception {
        addCode(Wire.entries(1, 1), Wire.entries(2, 1, "f"), Wire.load(3, 1, "g"), Wire.entries(4, 1));
        Checkpoint checkpoint = checkpointAt(4);

        try (PartitionResolver withTables = thread.newPartition()) {
            assertThat(Checkpoints.restore(checkpoint, withTables))
                    .as("format 1 is never saved")
                    .isEqualTo(2);
        }
        resolver.close();
        PartitionResolver withNoTables = thread.newPartition();

        assertThat(Checkpoints.restore(checkpoint, withNoTables)).isEqualTo(1);
        assertThat(withNoTables.openEpochs()).isEqualTo(2);
    }

    @Test
    void epochWhoseClosingBatchWasCommittedSinceIsNotRestored() throws Exception {
        addCode(Wire.entries(1, 1, "f"), Wire.entries(1, 0).setClosingBatchOffset(7));

        for (int firstBatchOffset : List.of(7, 8)) {
            PartitionResolver restored = thread.resumePartition(firstBatchOffset);
            Checkpoints.restore(checkpointAt(2), restored);
            assertThat(restored.openEpochs()).isEqualTo(8 - firstBatchOffset);
        }
    }
}
