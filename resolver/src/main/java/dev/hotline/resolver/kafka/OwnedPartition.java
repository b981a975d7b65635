package dev.hotline.resolver.kafka;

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

/** One partition number of both input topics, from its assignment until it is taken away or a commit fails. */
final class OwnedPartition implements AutoCloseable {
    static final long NOT_SET = -1;

    /** Past this, code is read only when a batch needs it. */
    private static final long MAX_CHANGES_READ_AHEAD = 1_000_000;

    private static final int REJECTED_BYTES_PER_ROW = 300;

    final int number;

    private final PartitionResolver resolver;
    private final Deque<ConsumerRecord<byte[], byte[]>> waitingBatches = new ArrayDeque<>();
    private final List<Rejection> rejections = new ArrayList<>();
    private long rejectedBytes;
    private long nextBatchOffset;
    private long nextCodeOffset;
    /** Bad code records below this are already reported. It is committed with the offset, so a rebuild repeats none. */
    private long reportedCodeOffset;

    private long codeStartMillis = NOT_SET;
    private long neededCodeOffset = NOT_SET;
    private boolean waitsForSymbols;
    private boolean uncommitted;

    OwnedPartition(int number, PartitionResolver resolver, long startOffset, String committedMetadata) {
        this.number = number;
        this.resolver = resolver;
        nextBatchOffset = startOffset;
        reportedCodeOffset = committedMetadata.matches("\\d{1,18}") ? Long.parseLong(committedMetadata) : 0;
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
            if (record.offset() >= reportedCodeOffset || e instanceof BadRecordException.PastQuota) reject(record, e);
        }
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
    boolean countNextBatch() {
        waitsForSymbols = false;
        neededCodeOffset = NOT_SET;
        ConsumerRecord<byte[], byte[]> batch = waitingBatches.peekFirst();
        if (batch == null) return false;
        try {
            long codeOffset = Batch.headerOf(valueOf(batch)).getCodeOffset();
            if (codeOffset >= nextCodeOffset) {
                neededCodeOffset = codeOffset;
                return false;
            }
            waitsForSymbols = !resolver.countBatch(batch.timestamp(), valueOf(batch));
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

    int openEpochs() {
        return resolver.openEpochs();
    }

    /** If the flush then fails to commit, this partition's state is spent and must be built anew. */
    void flushInto(Flush flush) {
        if (!uncommitted) return;
        reportedCodeOffset = Math.max(reportedCodeOffset, nextCodeOffset);
        flush.add(
                number,
                resolver,
                rejections,
                new OffsetAndMetadata(nextBatchOffset, Long.toString(reportedCodeOffset)));
        rejections.clear();
        rejectedBytes = 0;
        uncommitted = false;
    }

    @Override
    public void close() {
        resolver.close();
    }
}
