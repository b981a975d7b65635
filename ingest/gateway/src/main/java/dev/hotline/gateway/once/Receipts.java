package dev.hotline.gateway.once;

import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.Receipt;
import dev.hotline.protocol.wire.ReceiptRecord;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The posts that any gateway has counted, as far as this one has read. For any thread. */
final class Receipts {
    /** A name takes about 130 bytes, so they all take a 16th of the heap at the most. */
    private static final int MAX_NAMES = Math.clamp(Runtime.getRuntime().maxMemory() / 2048, 1, 4_000_000);

    /** How long a gateway may take from a commit until the others can read that it has answered. */
    private static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** {@code readNanos} is when this gateway learnt of it. */
    record Counted(long content, long attempt, long kafkaMillis, long readNanos, boolean isAnswered) {
        /** Whether its gateway had had the time to note an answer by then. */
        boolean wasSettledAt(long nanos) {
            return nanos - readNanos >= ANSWER_NANOS;
        }
    }

    private final long keptMillis;

    /** Oldest first. */
    private final LinkedHashMap<Long, Counted> byName = new LinkedHashMap<>();

    private long position = -1;
    private @Nullable KafkaException readingFailure;

    Receipts(Duration kept) {
        keptMillis = kept.toMillis();
    }

    static byte[] recordOf(List<Receipt> receipts) {
        return ReceiptRecord.newBuilder()
                .setFormat(Limits.FORMAT)
                .addAllReceipts(receipts)
                .build()
                .toByteArray();
    }

    synchronized void add(Receipt receipt, long kafkaMillis) {
        for (long name : receipt.getNamesList()) {
            Counted known = byName.get(name);
            if (known != null && !replaces(receipt, known)) continue;
            byName.putLast(
                    name,
                    new Counted(
                            receipt.getContent(),
                            receipt.getAttempt(),
                            kafkaMillis,
                            System.nanoTime(),
                            receipt.getAnswered()));
        }
        while (byName.size() > MAX_NAMES
                || (!byName.isEmpty() && byName.firstEntry().getValue().kafkaMillis < kafkaMillis - keptMillis))
            byName.pollFirstEntry();
        notifyAll();
    }

    private static boolean replaces(Receipt receipt, Counted known) {
        boolean isNote = receipt.getAnswered() || receipt.getAnswerLost();
        // A gateway adds its own notes at once, and may read their receipt only afterwards.
        if (known.attempt == receipt.getAttempt()) return isNote;
        // A note may come after an equal post has been counted anew.
        return !isNote || known.isAnswered;
    }

    /** Ahead of its record. It has no time of Kafka's yet, and so takes that of the newest receipt. */
    synchronized void addOwn(Receipt note) {
        add(note, byName.isEmpty() ? 0 : byName.lastEntry().getValue().kafkaMillis);
    }

    synchronized void readUpTo(long offset) {
        readingFailure = null;
        position = offset;
        notifyAll();
    }

    synchronized void cannotRead(KafkaException cause) {
        readingFailure = cause;
    }

    /** The counting that this post repeats, or that has taken its key. */
    synchronized @Nullable Counted find(PostId post) {
        return post.names().stream()
                .map(byName::get)
                .filter(Objects::nonNull)
                .filter(counted -> !counted.isAnswered)
                .findFirst()
                .orElse(null);
    }

    /** Waits while the answer to an equal post may still be on its way here. */
    synchronized void awaitAnswer(PostId post) throws InterruptedException {
        Counted earlier = find(post);
        if (earlier != null) await(() -> !earlier.equals(find(post)), earlier.readNanos + ANSWER_NANOS);
    }

    /** A reader stops at the first open transaction, so it gets to an offset only once all before it are decided. */
    synchronized void awaitRead(long offset, long deadlineNanos) throws InterruptedException {
        if (await(() -> position >= offset, deadlineNanos)) return;
        throw readingFailure != null ? readingFailure : new TimeoutException("an earlier post is not decided yet");
    }

    private boolean await(BooleanSupplier condition, long deadlineNanos) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            long leftNanos = deadlineNanos - System.nanoTime();
            if (leftNanos <= 0) return false;
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
        return true;
    }
}
