package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackTreeWriter;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.topics.SinkRecords;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.code.table.TableEncoder;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Flame;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.export.CsvExport;
import dev.hotline.store.profile.export.FoldedExport;
import dev.hotline.store.profile.export.PprofExport;
import dev.hotline.store.profile.export.View;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any record is either refused as bad, or goes through all that follows it in the pipeline. */
class RecordFuzzTest {
    private static final long NOW_MILLIS = 1_700_000_000_000L;
    private static final ByteString TABLE = inliningTable();
    private static final byte[] CODE = everyChange();
    private static final byte[] BATCH = everyColumn();

    private static final byte[] ENTRIES = everyEntry();
    private static final byte[] BATCH_IN_ENTRIES = Wire.bytes(Wire.batchIn(1, 2, 1, 0)
            .addAllFrameEntryDeltas(List.of(0, 1))
            .addAllFrameOffsetDeltas(List.of(8L, 16L))
            .addAllSampleKeptFrames(List.of(1, 1, 2))
            .addAllSampleNewFrames(List.of(2, 1, 0))
            .setNewFrames(ByteString.fromHex("0000010002000200"))
            .addAllSampleTimeMicros(List.of(9L, 3L, 70_000_000L))
            .addAllSampleWeights(List.of(1L, 2L, 3L, 4L)));

    private static final LineRowWriter ROW_WRITER = new LineRowWriter();
    private static final TableStore STORE = TableStore.inHeap(16 << 20);
    /** Shared, as by partitions, so that an input meets what others left in its arrays. Its few stacks get down-sampled. */
    private static final Resolver RESOLVER = new Resolver(STORE, new ResolverSettings(Set.of("route", "thread"), 8));

    private static final class Written implements CountSink {
        final List<byte[]> rows = new ArrayList<>();
        final List<byte[]> trees = new ArrayList<>();

        @Override
        public void line(LineRow row) {
            rows.add(ROW_WRITER.write(row));
        }

        @Override
        public void stacks(Series series, MergedStacks stacks) {
            StackTreeWriter.write(series, stacks, trees::add);
        }
    }

    private static ByteString inliningTable() {
        SourceFunction function = new SourceFunction("f", "a.js", 1, 9);
        Position call = Position.at(function, "a.js", 2, 3);
        TableBuilder table = new TableBuilder(function).row(0, call);
        for (int row = 1; row < 20; row++)
            table.row(
                    4 * row,
                    Position.at(SourceFunction.named("g"), "b.js", row, 1).withInlinedInto(call));
        return table.encode();
    }

    private static byte[] everyChange() {
        CodeRecord.Builder code = Wire.load(1, 1, "f");
        code.getEventsBuilder(0).setSizeBytes(128).getLoadBuilder().setTable(TABLE);
        change(code, 1, 0x3000)
                .getMappingBuilder()
                .setModule("lib")
                .setBuildId("ab")
                .setModuleOffset(8);
        change(code, 10, 0x2000).setMove(CodeEvent.Move.newBuilder().setFromAddress(Wire.ADDRESS));
        change(code, 20, 0x2000).setUnload(CodeEvent.Unload.getDefaultInstance());
        return Wire.bytes(code);
    }

    private static byte[] everyEntry() {
        CodeRecord.Builder code = Wire.entries(2, 1, "f");
        code.getEntriesBuilder(0).getLoadBuilder().setTable(TABLE);
        code.addEntriesBuilder()
                .setSizeBytes(128)
                .getMappingBuilder()
                .setModule("lib")
                .setFileOffsets(true);
        return Wire.bytes(code);
    }

    private static CodeEvent.Builder change(CodeRecord.Builder code, long timeNanos, long address) {
        return code.addEventsBuilder()
                .setTimeNanos(timeNanos)
                .setAddress(address)
                .setSizeBytes(128);
    }

    private static byte[] everyColumn() {
        SampleBatch.Builder batch = Wire.batch(1, 1, 0)
                .addAllAddressDeltas(List.of(0x1008L, 0x1000L))
                .addAllNodeClimbs(List.of(0, 1))
                .addAllNodeAddresses(List.of(1, 2))
                .addAllSampleTimeDeltasNanos(List.of(10L, 10L, -1L))
                .addAllSampleNodes(List.of(1, 1, 2))
                .addAllSampleThreads(List.of(7, 7, 8, 8))
                .addAllSampleWeights(List.of(1L, 2L, 3L, 4L))
                .addAllSampleLabelSets(List.of(0, 1, 0, 1))
                .addAllSampleFlags(List.of(0, 1, 2, 0))
                .addAllSampleCounts(List.of(1L, 1L, 5L, 1L));
        batch.getHeaderBuilder()
                .setShedSamples(3)
                .addLabelSets(BatchHeader.LabelSet.newBuilder()
                        .addLabels(Label.newBuilder().setName("route").setValue("/")));
        return Wire.bytes(batch);
    }

    /** Each record is given beside a sound one, which must pass whatever came before it. */
    @SuppressWarnings("ReferenceEquality")
    private static Written resolve(byte[] code, byte[] batch) throws BadRecordException {
        Written written = new Written();
        try (PartitionResolver partition = RESOLVER.newPartition()) {
            try {
                partition.addCode(0, NOW_MILLIS, code);
                partition.countBatch(NOW_MILLIS, batch);
            } catch (BadRecordException refused) {
                if ((code == CODE && batch == BATCH) || (code == ENTRIES && batch == BATCH_IN_ENTRIES)) throw refused;
            }
            partition.addCode(1, NOW_MILLIS, CODE);
            assertThat(partition.countBatch(NOW_MILLIS, BATCH)).isTrue();
            partition.flush(written);
        }
        assertThat(STORE.privateBytes()).isZero();
        Profile profile = new Profile(/* showsHidden= */ false, /* namesServices= */ true);
        for (byte[] row : written.rows) SinkRecords.read(Topic.LINES, row, profile);
        for (byte[] tree : written.trees) SinkRecords.read(Topic.STACKS, tree, profile);
        return written;
    }

    static Stream<byte[]> table() {
        return Stream.of(TABLE.toByteArray());
    }

    @MethodSource
    @FuzzTest
    void table(byte[] input) {
        ByteString wire = ByteString.copyFrom(input);
        Table table;
        try {
            table = new Table(TableEncoder.encode(TableName.of(wire), wire), 0);
        } catch (BadRecordException refused) {
            return;
        }
        for (long offset : new long[] {0, 1, 31, 32, 77, 1 << 20, Integer.MAX_VALUE, -1})
            assertThat(table.positionAt(offset)).isBetween(0, table.positionCount() - 1);
        for (int position = 0; position < table.positionCount(); position++) {
            assertThat(table.position(position)).isNotNull();
            assertThat(table.inlinedInto(position)).isBetween(0, Math.max(0, position - 1));
        }
    }

    static Stream<byte[]> codeRecord() {
        return Stream.of(CODE, ENTRIES);
    }

    @MethodSource
    @FuzzTest
    void codeRecord(byte[] input) throws BadRecordException {
        resolve(input, BATCH);
        resolve(input, BATCH_IN_ENTRIES);
    }

    static Stream<byte[]> batch() {
        return Stream.of(BATCH, BATCH_IN_ENTRIES, Wire.bytes(Wire.batch(1, 1, 0)));
    }

    @MethodSource
    @FuzzTest
    void batch(byte[] input) throws BadRecordException {
        resolve(CODE, input);
        resolve(ENTRIES, input);
    }

    static List<byte[]> lineRow() throws BadRecordException {
        return resolve(CODE, BATCH).rows;
    }

    @MethodSource
    @FuzzTest
    void lineRow(byte[] input) throws IOException {
        show(Topic.LINES, input);
    }

    static List<byte[]> stackTree() throws BadRecordException {
        return resolve(CODE, BATCH).trees;
    }

    @MethodSource
    @FuzzTest
    void stackTree(byte[] input) throws IOException {
        show(Topic.STACKS, input);
    }

    private static void show(Topic topic, byte[] record) throws IOException {
        Profile profile = new Profile(/* showsHidden= */ false, /* namesServices= */ true);
        try {
            SinkRecords.read(topic, record, profile);
        } catch (BadRecordException refused) {
            return;
        }
        for (EventProfile event : profile.events()) {
            assertThat(event.summary()).isNotNull();
            assertThat(new Flame(event, Grouping.FUNCTION, 100).parents()).isNotNull();
            FoldedExport.write(event, Grouping.LINE, Writer.nullWriter());
        }
        for (View view : View.values()) CsvExport.write(profile.events(), view, Writer.nullWriter());
        new PprofExport().write(profile.events(), profile.start(), profile.end(), OutputStream.nullOutputStream());
    }

    @Test
    void tableSeedHasItsInlinedRows() throws BadRecordException {
        Table table = new Table(TableEncoder.encode(TableName.of(TABLE), TABLE), 0);

        assertThat(table.position(table.positionAt(4 * 7)).line()).isEqualTo(7);
    }

    @ParameterizedTest
    @MethodSource("batch")
    void batchSeedIsCounted(byte[] seed) throws BadRecordException {
        try (PartitionResolver partition = RESOLVER.newPartition()) {
            partition.addCode(0, NOW_MILLIS, CODE);

            assertThat(partition.countBatch(NOW_MILLIS, seed)).isTrue();
            partition.flush(new Written());
        }
    }

    /** {@code resolve} reads each of them back, and fails if it cannot. */
    @Test
    void rowsAndTreesHaveSeeds() throws BadRecordException {
        assertThat(lineRow()).isNotEmpty();
        assertThat(stackTree()).isNotEmpty();
    }
}
