package dev.hotline.gateway.once;

import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Commits the posts that wait, all in one transaction with their receipts, on a thread of its own. The receipts go first, and
 * the transaction goes on only once this gateway has read all those before them. So of two attempts, on any gateways, the
 * later always sees whether the earlier was committed.
 */
final class Committer implements AutoCloseable {
    /**
     * While posts overlap, transactions start this far apart or more, so that many posts share the cost of one, and the
     * samples of many hosts share their stacks. A lone sender never waits for it.
     */
    private static final Duration LEAST_PACE = Duration.ofMillis(100);

    /** While more keep coming, the wait goes on for up to this. Senders that all wait for their answers gain nothing by it. */
    private static final Duration MOST_PACE = Duration.ofMillis(250);

    private static final Duration PACE_STEP = Duration.ofMillis(50);

    /** So many go at once, which leaves the gateway room for those that come meanwhile. */
    private static final int FULL_GROUP = 32;

    private static final Duration IDLE_STEP = Duration.ofSeconds(10);

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(2);

    /**
     * @param outcome null if an equal post was counted just now, and the note of its answer must be waited for
     * @param attempt the one that counted the post, if any did
     */
    record Decision(PostWriter.@Nullable Outcome outcome, long attempt, Connection kafka) {}

    private static final class Waiting {
        final PostWriter.Post post;
        final CompletableFuture<Decision> decision = new CompletableFuture<>();
        /** Its group could not be encoded, which may be the fault of any one post. */
        boolean goesAlone;

        Waiting(PostWriter.Post post) {
            this.post = post;
        }
    }

    private final Connector connector;
    private final BlockingDeque<Waiting> queue = new LinkedBlockingDeque<>();
    private final Thread thread;
    private volatile boolean closed;

    Committer(Connector connector) {
        this.connector = connector;
        thread = Thread.ofPlatform().daemon().name("hotline-posts").start(this::run);
    }

    /** For any thread. It throws if the post is not decided, and then all of it may have been counted, or none. */
    Decision decide(PostWriter.Post post) throws InterruptedException {
        if (closed) throw new KafkaException("this server is stopping");
        Waiting waiting = new Waiting(post);
        queue.add(waiting);
        while (true) {
            try {
                return waiting.decision.get(PostWriter.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (java.util.concurrent.TimeoutException _) {
                // Once it is in a transaction, that has limits of its own.
                if (queue.remove(waiting) || !thread.isAlive())
                    throw new TimeoutException("earlier posts are not decided yet");
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
            }
        }
    }

    private void run() {
        try {
            for (long sweptNanos = System.nanoTime(); !closed; ) {
                Waiting first = queue.poll(IDLE_STEP.toNanos(), TimeUnit.NANOSECONDS);
                long startNanos = System.nanoTime();
                if (first != null && (commitFrom(first) > 1 || !queue.isEmpty())) awaitMore(startNanos);
                if (startNanos - sweptNanos < IDLE_STEP.toNanos()) continue;
                sweptNanos = startNanos;
                closeOldEpochs();
            }
        } catch (InterruptedException _) {
            // It is closed.
        }
    }

    private void awaitMore(long lastStartNanos) throws InterruptedException {
        Thread.sleep(LEAST_PACE.minus(PACE_STEP).minusNanos(System.nanoTime() - lastStartNanos));
        for (int seen = -1; queue.size() > seen && queue.size() < FULL_GROUP; Thread.sleep(PACE_STEP)) {
            if (System.nanoTime() - lastStartNanos >= MOST_PACE.toNanos()) return;
            seen = queue.size();
        }
    }

    /** Returns how many posts the group had. No failure ends the thread, since all later posts need it. */
    private int commitFrom(Waiting first) throws InterruptedException {
        List<Waiting> group = new ArrayList<>(List.of(first));
        try {
            if (!first.goesAlone) gather(group);
            commit(new ArrayList<>(group), connector.connect());
        } catch (RuntimeException | Error e) {
            group.forEach(each -> each.decision.completeExceptionally(e));
        }
        return group.size();
    }

    /** Of two posts that share a name, the later must see what became of the earlier, and so waits for the next group. */
    private void gather(List<Waiting> group) {
        Set<Long> names = new HashSet<>(group.getFirst().post.id().names());
        for (Waiting next : List.copyOf(queue)) {
            if (next.goesAlone || !Collections.disjoint(names, next.post.id().names()) || !queue.remove(next)) continue;
            group.add(next);
            names.addAll(next.post.id().names());
        }
    }

    private void commit(List<Waiting> group, Connection kafka) throws InterruptedException {
        group.removeIf(each -> decideAtOnce(each, kafka));
        while (!group.isEmpty()) {
            HeldBatches.Taken batches = encode(group, kafka);
            if (batches == null) return;
            try {
                transact(group, batches, kafka);
                batches.closeEpochs();
            } catch (RuntimeException e) {
                kafka.transaction.close();
                kafka.forgetCode();
                // Kafka's client says so when the broker has ended a transaction that it took for abandoned.
                throw e instanceof IllegalStateException ? new KafkaException(e.getMessage(), e) : e;
            }
            group.removeIf(each -> each.decision.isDone());
        }
    }

    /** Most repeats are known before any transaction. An anonymous post is one only if no note of an answer is still to be read. */
    private static boolean decideAtOnce(Waiting each, Connection kafka) {
        PostId id = each.post.id();
        Receipts.Counted earlier = kafka.receipts.find(id);
        if (earlier == null || (id.isAnonymous() && earlier.wasSettledAt(System.nanoTime()))) return false;
        return each.decision.complete(id.isAnonymous() ? new Decision(null, 0, kafka) : repeatOf(earlier, id, kafka));
    }

    /** Null if the posts went back into the queue, to be tried one by one. */
    private HeldBatches.@Nullable Taken encode(List<Waiting> group, Connection kafka) {
        try {
            // The first pays for the batches of all, until it is answered.
            return kafka.encoder().encode(group.stream().map(each -> each.post).toList(), group.getFirst().post::hold);
        } catch (RuntimeException | Error e) {
            kafka.forgetCode();
            if (group.size() == 1 || e instanceof KafkaException || e.getCause() instanceof KafkaException) throw e;
            for (Waiting each : group.reversed()) {
                each.goesAlone = true;
                queue.addFirst(each);
            }
            return null;
        }
    }

    /** Decides all the posts, unless one is not to be counted: then it decides only those, and writes nothing. */
    private static void transact(List<Waiting> group, HeldBatches.Taken batches, Connection kafka)
            throws InterruptedException {
        long attempt = ThreadLocalRandom.current().nextLong();
        long startNanos = System.nanoTime();
        kafka.transaction.begin();
        long offset = kafka.transaction.sendNow(
                Topic.POSTS,
                Connection.RECEIPTS_PARTITION,
                Receipts.recordOf(group.stream()
                        .map(each -> each.post.id().receipt(attempt).build())
                        .toList()));
        kafka.receipts.awaitRead(offset, PostWriter.deadlineNanos());
        Map<Waiting, Decision> uncounted = new HashMap<>();
        for (Waiting each : group) {
            PostId id = each.post.id();
            Receipts.Counted earlier = kafka.receipts.find(id);
            if (id.isAnonymous() && !each.post.senderWaits())
                uncounted.put(each, new Decision(PostWriter.Outcome.ABANDONED, 0, kafka));
            else if (earlier != null)
                // The note of an equal post's answer could not be read past this transaction.
                uncounted.put(
                        each,
                        !id.isAnonymous() || earlier.wasSettledAt(startNanos)
                                ? repeatOf(earlier, id, kafka)
                                : new Decision(null, 0, kafka));
        }
        if (uncounted.isEmpty()) {
            batches.commitIn(kafka.transaction);
            group.forEach(each -> each.decision.complete(new Decision(PostWriter.Outcome.COUNTED, attempt, kafka)));
        } else {
            kafka.transaction.abort();
            uncounted.forEach((each, decision) -> each.decision.complete(decision));
        }
    }

    private static Decision repeatOf(Receipts.Counted earlier, PostId id, Connection kafka) {
        return new Decision(
                earlier.content() == id.content() ? PostWriter.Outcome.REPEATED : PostWriter.Outcome.KEY_IS_TAKEN,
                earlier.attempt(),
                kafka);
    }

    private void closeOldEpochs() {
        Connection kafka = connector.latest();
        if (kafka == null) return;
        try {
            kafka.closeOldEpochs();
        } catch (RuntimeException | Error _) {
            kafka.forgetCode();
        }
    }

    /** Posts that still wait then fail. */
    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(STOP_PATIENCE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        connector.close();
    }
}
