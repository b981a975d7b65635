package dev.hotline.gateway.once;

import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.Receipt;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Commits a post's batches in one transaction with its receipt. The receipt goes first, and the transaction goes on only
 * once this gateway has read all the receipts before it. So of two attempts, on any gateways, the later always sees
 * whether the earlier was committed. For any thread.
 */
public final class PostWriter implements AutoCloseable {
    /** For each step that waits for Kafka. */
    static final int PATIENCE_MILLIS = 10_000;

    /** For a post's open batches and its unacknowledged code. */
    private static final int PRODUCER_BYTES = 6 << 20;

    public enum Outcome {
        COUNTED,
        REPEATED,
        /** Another profile was counted under its key. */
        KEY_IS_TAKEN,
        /** An anonymous post whose sender has hung up. A later attempt may have been counted and answered already. */
        ABANDONED
    }

    /** A profile, and the request that brought it. */
    public interface Post {
        PostId id();

        void replay(HotlineProducer producer) throws IOException;

        /** Throws if the heap cannot spare them. */
        void hold(long bytes);

        boolean senderWaits();

        /** Returns whether the sender was still there to get the answer. */
        boolean answer(Outcome outcome);

        /** Whether the sender then hung up without reading it. Finding out takes a moment. */
        boolean answerWasLost() throws InterruptedException;
    }

    /** {@code attempt} is the one that counted the post, if any did. */
    private record Decision(Outcome outcome, long attempt) {}

    private final Connector connector;
    private final Consumer<Warning> warnings;

    public PostWriter(Cluster cluster, Consumer<Warning> warnings) {
        connector = new Connector(cluster, warnings);
        this.warnings = warnings;
    }

    /**
     * Decides the post and answers it.
     *
     * @throws KafkaException if it is not answered. All of it may have been counted, or none.
     */
    public void write(Post post) throws IOException, InterruptedException {
        PostId id = post.id();
        Connection kafka = connector.connect();
        Receipts receipts = kafka.receipts;
        receipts.enter(id, deadlineNanos());
        try {
            Receipts.Counted known = id.isAnonymous() ? null : receipts.find(id);
            Decision decision = known != null ? repeatOf(known, id) : attempt(post, kafka);
            boolean isCounted = decision.outcome == Outcome.COUNTED || decision.outcome == Outcome.REPEATED;
            boolean notesAnswer = isCounted && id.isAnonymous();
            if (notesAnswer) clearWayForNote(id, kafka);
            if (!post.answer(decision.outcome) || !notesAnswer) return;
            // At once, since an equal post would be lost if this gateway were killed with the answer not noted.
            note(id, receiptOf(id, decision.attempt).setAnswered(true).build(), kafka);
            if (post.answerWasLost())
                note(id, receiptOf(id, decision.attempt).setAnswerLost(true).build(), kafka);
        } finally {
            receipts.leave(id);
        }
    }

    private Decision attempt(Post post, Connection kafka) throws IOException, InterruptedException {
        post.hold(PRODUCER_BYTES);
        HeldBatches batches = new HeldBatches(kafka.plain, post::hold);
        Decision decision = null;
        try {
            try (HotlineProducer producer = HotlineProducer.builder()
                    .blocking()
                    .memoryBudgetBytes(PRODUCER_BYTES)
                    .writeTo(batches)) {
                post.replay(producer);
            }
            long deadlineNanos = deadlineNanos();
            while (decision == null) {
                if (System.nanoTime() - deadlineNanos > 0) throw new TimeoutException("equal posts keep coming first");
                if (post.id().isAnonymous()) kafka.receipts.awaitAnswer(post.id());
                decision = inTransaction(post, batches, kafka);
            }
            return decision;
        } finally {
            batches.closeEpochs(decision != null && decision.outcome == Outcome.COUNTED);
        }
    }

    private @Nullable Decision inTransaction(Post post, HeldBatches batches, Connection kafka)
            throws InterruptedException {
        Transaction transaction = kafka.borrow();
        try {
            transaction.begin();
            Decision decision = decide(post, transaction, kafka);
            if (decision != null && decision.outcome == Outcome.COUNTED) {
                batches.sendIn(transaction);
                transaction.commit();
            } else {
                transaction.abort();
            }
            return decision;
        } catch (RuntimeException | InterruptedException e) {
            transaction.close();
            // Kafka's client says so when the broker has ended a transaction that it took for abandoned.
            if (e instanceof IllegalStateException) throw new KafkaException(e.getMessage(), e);
            throw e;
        } finally {
            kafka.giveBack(transaction);
        }
    }

    /** Null if an equal post was counted just now: the note of its answer could not be read past this transaction. */
    private @Nullable Decision decide(Post post, Transaction transaction, Connection kafka)
            throws InterruptedException {
        PostId id = post.id();
        long attempt = ThreadLocalRandom.current().nextLong();
        long startNanos = System.nanoTime();
        long offset = Cluster.await(transaction.send(
                        Topic.POSTS,
                        kafka.partitionOf(id),
                        receiptOf(id, attempt).build().toByteArray()))
                .offset();
        kafka.receipts.awaitRead(kafka.partitionOf(id), offset, deadlineNanos());
        Receipts.Counted earlier = kafka.receipts.find(id);
        if (id.isAnonymous() && !post.senderWaits()) return new Decision(Outcome.ABANDONED, 0);
        if (earlier == null) return new Decision(Outcome.COUNTED, attempt);
        return !id.isAnonymous() || earlier.wasSettledAt(startNanos) ? repeatOf(earlier, id) : null;
    }

    private static Decision repeatOf(Receipts.Counted earlier, PostId id) {
        return new Decision(
                earlier.content() == id.content() ? Outcome.REPEATED : Outcome.KEY_IS_TAKEN, earlier.attempt());
    }

    /** A first record to a partition waits for metadata and a connection, and the note must follow its answer at once. */
    private static void clearWayForNote(PostId id, Connection kafka) {
        byte[] ofNoPost = Receipt.newBuilder().setFormat(Limits.FORMAT).build().toByteArray();
        Cluster.await(kafka.plain.send(Topic.POSTS, kafka.partitionOf(id), ofNoPost));
    }

    private void note(PostId id, Receipt note, Connection kafka) {
        kafka.receipts.addOwn(note);
        try {
            Cluster.await(kafka.plain.send(Topic.POSTS, kafka.partitionOf(id), note.toByteArray()));
        } catch (KafkaException | IllegalStateException e) {
            warnings.accept(Warning.of(
                    Warning.Kind.OUTAGE,
                    "another gateway may misjudge whether the next equal post is a repeat, since Kafka did not take the note of an answer: "
                            + e.getMessage()));
        }
    }

    private static Receipt.Builder receiptOf(PostId id, long attempt) {
        return Receipt.newBuilder()
                .setFormat(Limits.FORMAT)
                .addAllNames(id.names())
                .setContent(id.content())
                .setAttempt(attempt);
    }

    static long deadlineNanos() {
        return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
    }

    @Override
    public void close() {
        connector.close();
    }
}
