package dev.hotline.producer.sink;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicIds;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Watches the topics on a thread of its own, makes those that are missing, and replaces the sink when they are made
 * anew. The sink's client goes with it, since a new cluster may have given that client's id to another.
 */
public final class KafkaLink implements SinkSource {
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(10);
    /** Records are sent only on an answer this young, so in an outage they wait outside Kafka's client. */
    private static final Duration MAX_ANSWER_AGE = Duration.ofSeconds(2);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    /** For what is in flight to the new topics, which would be stored twice if it were given up and sent again. */
    private static final Duration DRAIN_TIME = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final Consumer<Set<Topic>> onRemade;
    private final TopicIds topics;
    private final Thread watcher = new Thread(this::watchUntilClosed, "hotline-topics");
    /** Kept until the sink is replaced, which an outage can put off. It belongs to the watching thread. */
    private final Set<Topic> remade = EnumSet.noneOf(Topic.class);

    private volatile KafkaSink current;
    private boolean hasAnswered;
    private long answeredNanos;
    private boolean isAsked;
    private boolean closed;
    private @Nullable String outage;
    private @Nullable RuntimeException refusal;

    public KafkaLink(Cluster cluster) {
        this(cluster, unused -> {});
    }

    /** {@code onRemade} is called on the watching thread, before any record goes to the new topics. */
    public KafkaLink(Cluster cluster, Consumer<Set<Topic>> onRemade) {
        this.cluster = cluster;
        this.onRemade = onRemade;
        current = new KafkaSink(cluster);
        try {
            topics = new TopicIds(cluster);
        } catch (KafkaException e) {
            current.close();
            throw e;
        }
        watcher.setDaemon(true);
        watcher.start();
    }

    @Override
    public synchronized RecordSink awaitCurrent() throws InterruptedException {
        while (refusal == null && (!hasAnswered || System.nanoTime() - answeredNanos > MAX_ANSWER_AGE.toNanos())) {
            isAsked = true;
            notifyAll();
            wait();
        }
        if (refusal != null) throw refusal;
        return current;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean isCurrent(RecordSink sink) {
        return sink == current;
    }

    /** Whether Kafka answered the last question, with all the topics there. */
    public synchronized boolean isUp() {
        return hasAnswered && outage == null && refusal == null;
    }

    /** What is wrong with Kafka, as in "does not answer", if waiting may cure it. */
    public synchronized @Nullable String outage() {
        return outage;
    }

    /** Why no record can ever be sent, as with a wrong password. */
    public synchronized @Nullable RuntimeException refusal() {
        return refusal;
    }

    private void watchUntilClosed() {
        try (topics) {
            while (true) {
                if (look()) awaitNextLook();
                else Thread.sleep(RETRY_PAUSE.toMillis());
            }
        } catch (InterruptedException | InterruptException closing) {
            refuse(new IllegalStateException("the producer is closed"));
        } catch (RuntimeException e) {
            refuse(e);
        }
    }

    /** Returns whether the sink is now known to fit the topics. */
    private boolean look() {
        try {
            return fitSinkToTopics();
        } catch (RetriableException e) {
            noteOutage("does not answer");
            return false;
        }
    }

    private boolean fitSinkToTopics() {
        try {
            remade.addAll(topics.findRemade());
        } catch (UnknownTopicOrPartitionException missing) {
            makeTopics();
            return false;
        }
        if (!remade.isEmpty()) onRemade.accept(Set.copyOf(remade));
        if (remade.contains(Topic.CODE) || remade.contains(Topic.SAMPLES))
            replace(new KafkaSink(cluster)).close(DRAIN_TIME);
        remade.clear();
        noteAnswer();
        return true;
    }

    private void makeTopics() {
        try {
            cluster.ensureTopics();
        } catch (RetriableException | InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            // Whoever deleted them may be about to make them again.
            if (!hasEverAnswered()) throw e;
            noteOutage("has lost the topics, and does not let this client make them");
        }
    }

    /** Returns the sink that is to be closed. */
    private synchronized KafkaSink replace(KafkaSink fresh) {
        if (closed) return fresh;
        KafkaSink stale = current;
        current = fresh;
        return stale;
    }

    private synchronized void awaitNextLook() throws InterruptedException {
        while (!isAsked) {
            long leftNanos = answeredNanos + IDLE_INTERVAL.toNanos() - System.nanoTime();
            if (leftNanos <= 0) return;
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
    }

    private synchronized boolean hasEverAnswered() {
        return hasAnswered;
    }

    private synchronized void noteAnswer() {
        hasAnswered = true;
        answeredNanos = System.nanoTime();
        isAsked = false;
        outage = null;
        notifyAll();
    }

    private synchronized void noteOutage(String cause) {
        outage = cause;
    }

    private synchronized void refuse(RuntimeException cause) {
        refusal = cause;
        notifyAll();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        watcher.interrupt();
        current.close();
    }
}
