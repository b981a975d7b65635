package dev.hotline.resolver;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;

/** Records written with generated code alone, as a producer in another language would write them. */
public final class Wire {
    public static final long ADDRESS = 0x1000;

    private Wire() {}

    public static Epoch epoch(long id) {
        return Epoch.newBuilder().setIdLow(id).setService("shop").build();
    }

    /** Loads a function over whatever was at {@link #ADDRESS}. */
    public static CodeRecord.Builder load(long epoch, long sequence, String function) {
        CodeEvent.Load load = new TableBuilder(SourceFunction.named(function))
                .build(Kind.OPTIMIZED, null)
                .toWire();
        return CodeRecord.newBuilder()
                .setFormat(1)
                .setEpoch(epoch(epoch))
                .setSequence(sequence)
                .addEvents(CodeEvent.newBuilder()
                        .setAddress(ADDRESS)
                        .setSizeBytes(16)
                        .setLoad(load));
    }

    /** One sample at {@link #ADDRESS}. */
    public static SampleBatch.Builder batch(long epoch, long codeSequence, long codeOffset) {
        return SampleBatch.newBuilder()
                .setFormat(1)
                .setHeader(BatchHeader.newBuilder()
                        .setEpoch(epoch(epoch))
                        .setEvent("cpu")
                        .setPeriod(1)
                        .setCodeSequence(codeSequence)
                        .setCodeOffset(codeOffset))
                .addAddressDeltas(ADDRESS)
                .addNodeClimbs(0)
                .addNodeAddresses(0)
                .addSampleTimeDeltasNanos(5)
                .addSampleNodes(0);
    }

    /** In format 2, an entry for each function. */
    public static CodeRecord.Builder entries(long epoch, long sequence, String... functions) {
        CodeRecord.Builder code = load(epoch, sequence, "").clearEvents().setFormat(2);
        for (String function : functions)
            code.addEntriesBuilder()
                    .setLoad(load(epoch, sequence, function).getEvents(0).getLoad());
        return code;
    }

    /** In format 2, one sample at the start of that entry. */
    public static SampleBatch.Builder batchIn(int entry, long epoch, long codeSequence, long codeOffset) {
        return SampleBatch.newBuilder()
                .setFormat(2)
                .setHeader(batch(epoch, codeSequence, codeOffset).getHeader())
                .addFrameEntryDeltas(entry)
                .addFrameOffsetDeltas(0)
                .addSampleKeptFrames(0)
                .addSampleNewFrames(1)
                .setNewFrames(ByteString.fromHex("0000"))
                .addSampleTimeMicros(0);
    }

    public static byte[] bytes(Message.Builder record) {
        return record.build().toByteArray();
    }
}
