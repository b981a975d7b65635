package dev.hotline.resolver.kafka;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.resolver.Checkpoints;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.wire.Checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.resolver.PartitionResolver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** One partition number of both input topics, from its adoption by a worker until it is taken away. */
final class OwnedPartition implements AutoCloseable {
    static final long NOT_SET = -1;

    /** Past this, code is read only when a batch needs it. */
    private static final long MAX_CHANGES_READ_AHEAD = 1_000_000;

    private static final int REJECTED_BYTES_PER_ROW = 300;

    final TopicPartition partition;
    final int number;
    final long tenure;
    final Topics.Identity topics;

    /** The transaction of its unsent flush failed, and may or may not have committed. */
    boolean isInDoubt;

    long nextSaveNanos;

    private final PartitionResolver resolver;
    private final Deque<ConsumerRecord<byte[], byte[]>> waitingBatches = new ArrayDeque<>();
    private final List<Rejection> rejections = new ArrayList<>();
    private long rejectedBytes;
    private long committedOffset;
    private long nextBatchOffset;
    private long nextCodeOffset;
    /** Bad code records below this are already reported. It is committed with the offset, so a rebuild repeats none. */
    private long reportedCodeOffset;

    private long codeStartMillis = NOT_SET;
    private long neededCodeOffset = NOT_SET;
    private boolean waitsForSymbols;
    private boolean uncommitted;
    private @Nullable Flush unsent;
    private long savedCodeOffset = NOT_SET;
    /** When code was last refused for lack of room, if that is recent enough for its epoch to be open. */
    private long pastQuotaMillis = NOT_SET;

    OwnedPartition(
            TopicPartition partition, long tenure, Topics.Identity topics, PartitionResolver resolver, OffsetAndMetadata start) {
        this.partition = partition;
        this.tenure = tenure;
        this.topics = topics;
        this.resolver = resolver;
        number = partition.partition();
        committedOffset = start.offset();
        nextBatchOffset = start.offset();
        reportedCodeOffset = start.metadata().matches("\\d{1,18}") ? Long.parseLong(start.metadata()) : 0;
    }

    static byte[] valueOf(ConsumerRecord<byte[], byte[]> record) {
        return requireNonNullElse(record.value(), new byte[0]);
    }

    void addBatches(List<ConsumerRecord<byte[], byte[]>> batches) {
        waitingBatches.addAll(batches);
    }

    /** Goes past the ends of transactions and what was aborted, which have offsets and are never fetched. */
    void batchesWereReadUpTo(long offset) {
        if (!waitingBatches.isEmpty() || offset <= nextBatchOffset) return;
        nextBatchOffset = offset;
        uncommitted = true;
    }

    int waitingBatchCount() {
        return waitingBatches.size();
    }

    /** The offset after the last batch that was fetched. */
    long fetchedOffset() {
        return waitingBatches.isEmpty()
                ? nextBatchOffset
                : waitingBatches.getLast().offset() + 1;
    }

    /** The Kafka time from which code must be read for the next batch, or {@link #NOT_SET} if it already is. */
    long earlierCodeStartMillis() {
        if (waitingBatches.isEmpty()) return NOT_SET;
        long neededMillis = Math.max(
                0, resolver.earliestOpeningFor(waitingBatches.getFirst().timestamp()));
        return codeStartMillis == NOT_SET || neededMillis < codeStartMillis ? neededMillis : NOT_SET;
    }

    boolean readsCode() {
        return codeStartMillis != NOT_SET;
    }

    void readCodeFrom(long startMillis, long offset) {
        codeStartMillis = startMillis;
        nextCodeOffset = offset;
    }

    boolean hasRoomForCode() {
        return resolver.queuedChanges() < MAX_CHANGES_READ_AHEAD;
    }

    void addCode(ConsumerRecord<byte[], byte[]> record) {
        try {
            resolver.addCode(record.offset(), record.timestamp(), valueOf(record));
        } catch (BadRecordException e) {
            if (e instanceof BadRecordException.PastQuota) pastQuotaMillis = record.timestamp();
            if (record.offset() >= reportedCodeOffset || e instanceof BadRecordException.PastQuota) reject(record, e);
        }
        nextCodeOffset = record.offset() + 1;
        if (pastQuotaMillis < resolver.earliestOpeningFor(record.timestamp())) pastQuotaMillis = NOT_SET;
    }

    long nextCodeOffset() {
        return nextCodeOffset;
    }

    void codeWasReadUpTo(long offset) {
        nextCodeOffset = offset;
    }

    /** The code offset that the next batch waits for, or {@link #NOT_SET}. */
    long neededCodeOffset() {
        return neededCodeOffset;
    }

    boolean waitsForSymbols() {
        return waitsForSymbols;
    }

    /** Counts the next batch, unless there is none or it waits for code or symbols. */
    boolean countNextBatch(Load load) {
        waitsForSymbols = false;
        neededCodeOffset = NOT_SET;
        ConsumerRecord<byte[], byte[]> batch = waitingBatches.peekFirst();
        if (batch == null) return false;
        try {
            BatchHeader header = Batch.headerOf(valueOf(batch));
            long codeOffset = header.getCodeOffset();
            if (codeOffset >= nextCodeOffset) {
                neededCodeOffset = codeOffset;
                return false;
            }
            long startNanos = load.nowNanos();
            waitsForSymbols = !resolver.countBatch(batch.timestamp(), valueOf(batch));
            load.add(header.getEpoch().getService(), number, load.nowNanos() - startNanos);
            if (waitsForSymbols) return false;
        } catch (BadRecordException e) {
            reject(batch, e);
        }
        passBatch();
        return true;
    }

    /** A producer learns the offset from Kafka's acknowledgement, so one past the end will never be this batch's. */
    void rejectNextBatchIfPast(long codeEndOffset) {
        if (neededCodeOffset == NOT_SET || neededCodeOffset < codeEndOffset) return;
        reject(
                waitingBatches.getFirst(),
                new BadRecordException("it needs the code record at offset " + neededCodeOffset
                        + ", and that partition ends at " + codeEndOffset));
        neededCodeOffset = NOT_SET;
        passBatch();
    }

    private void passBatch() {
        nextBatchOffset = waitingBatches.removeFirst().offset() + 1;
        uncommitted = true;
    }

    private void reject(ConsumerRecord<byte[], byte[]> record, BadRecordException cause) {
        rejections.add(new Rejection(record, String.valueOf(cause.getMessage())));
        rejectedBytes += valueOf(record).length + REJECTED_BYTES_PER_ROW;
        uncommitted = true;
    }

    /** A partition with no batches would otherwise keep a killed producer's epochs, and their tables, for ever. */
    void closeEpochsOpenedBefore(long kafkaTimeMillis, LongSupplier batchesEndOffset) {
        if (resolver.oldestOpeningMillis() < kafkaTimeMillis && batchesEndOffset.getAsLong() == nextBatchOffset) {
            resolver.closeEpochsOpenedBefore(kafkaTimeMillis);
        }
    }

    boolean hasUncommitted() {
        return uncommitted;
    }

    long pendingRows() {
        return resolver.pendingRows() + rejectedBytes / REJECTED_BYTES_PER_ROW;
    }

    long heldBytes() {
        return resolver.heldBytes() + rejectedBytes;
    }

    int openEpochs() {
        return resolver.openEpochs();
    }

    /** For a partition with no unsent flush. It keeps the result until it hears that it is {@link #committed}. */
    Flush encodeFlush(Cluster cluster) {
        reportedCodeOffset = Math.max(reportedCodeOffset, nextCodeOffset);
        unsent = new Flush(
                cluster, this, resolver, rejections, new OffsetAndMetadata(nextBatchOffset, Long.toString(reportedCodeOffset)));
        rejections.clear();
        rejectedBytes = 0;
        uncommitted = false;
        return unsent;
    }

    boolean hasUnsent() {
        return unsent != null;
    }

    Flush unsent() {
        return requireNonNull(unsent);
    }

    void committed() {
        committedOffset = unsent().offset.offset();
        unsent = null;
    }

    long committedOffset() {
        return committedOffset;
    }

    /** Null if it has read no code since the last one, or has counted or rejected something that is not committed. */
    @Nullable
    Checkpoint checkpoint() {
        if (!readsCode() || nextCodeOffset == savedCodeOffset || uncommitted || unsent != null) return null;
        // A resolver that is restarted with more room must read that code again.
        if (pastQuotaMillis != NOT_SET) return null;
        savedCodeOffset = nextCodeOffset;
        Checkpoint.Builder checkpoint = Checkpoint.newBuilder()
                .setNextBatchOffset(nextBatchOffset)
                .setCodeStartMillis(codeStartMillis)
                .setNextCodeOffset(nextCodeOffset);
        Checkpoints.save(resolver, checkpoint);
        return checkpoint.build();
    }

    /** Returns false if the group was rewound since, for then it lacks the epochs that have closed in between. */
    boolean restore(Checkpoint checkpoint) {
        if (checkpoint.getNextBatchOffset() > nextBatchOffset) return false;
        readCodeFrom(checkpoint.getCodeStartMillis(), Checkpoints.restore(checkpoint, resolver));
        savedCodeOffset = nextCodeOffset;
        return true;
    }

    @Override
    public void close() {
        resolver.close();
    }
}
