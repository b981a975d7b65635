package dev.hotline.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.model.Limits;
import dev.hotline.producer.sink.KafkaLink;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.producer.sink.SinkSource;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.wire.Epoch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Sends the code and the samples of any number of processes to Hotline.
 *
 * <pre>{@code
 * try (HotlineProducer producer = HotlineProducer.builder().connect("localhost:9092")) {
 *     ProfiledProcess process = producer.process(new ProcessLabels("shop", "1.4", Map.of()), runtime::replayLiveCode);
 *     process.load(System.nanoTime(), address, sizeBytes, code);
 *     process.sample(Sample.of(cpu, System.nanoTime(), periodNanos, address + 24));
 * }
 * }</pre>
 *
 * <p><b>Threads.</b> Any thread may call; the calls of one producer take turns. Only its own daemon threads talk to
 * Kafka, and make the topics if they are missing.
 *
 * <p><b>Order.</b> Code is sent once a sample has landed in it, and a batch only after Kafka has acknowledged that code.
 *
 * <p><b>When memory is full,</b> as in an outage, a producer sheds samples and reports how many in its next batch. If
 * code does not fit either, it later opens a new epoch. No call that reports code or samples waits for Kafka. A
 * {@linkplain Builder#blocking() blocking} producer waits instead, and sheds nothing.
 *
 * <p><b>When the topics are made anew,</b> each process opens a new epoch. Samples that waited in the old one are still
 * sent, and count as {@code code lost}.
 *
 * <p><b>Failure.</b> An outage is waited out. A refusal, such as a missing permission, is final: {@link #flush} and
 * {@link #close} then throw {@link ProducerException}, as does any call of a blocking producer that has a record to
 * send.
 */
public final class HotlineProducer implements AutoCloseable {
    private static final long TICK_MILLIS = 500;
    private static final Duration LIVE_CLOSE_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration FOR_EVER = Duration.ofDays(36_500);

    final Object lock = new Object();
    final AtomicLong takenSamples = new AtomicLong();
    final AtomicLong shedSamples = new AtomicLong();
    final Duration epochLimit;
    final boolean sharesLiveCode;
    final Function<Epoch, @Nullable EpochObserver> observers;

    private final Outbox outbox;
    private final LongSupplier clockNanos;
    private final int spread;
    private final long heapBudgetBytes;
    private final Duration closeTimeout;
    private final Set<ProfiledProcess> processes = new LinkedHashSet<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "hotline-batch-timer");
        thread.setDaemon(true);
        return thread;
    });
    private long heapBytes;
    private boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // A tick fails only as the outbox does, which close() reports.
    private HotlineProducer(Builder builder, SinkSource sinks) {
        heapBudgetBytes = builder.memoryBudgetBytes / 4;
        outbox = new Outbox(sinks, builder.memoryBudgetBytes - heapBudgetBytes, builder.blocking);
        clockNanos = builder.clockNanos;
        spread = builder.spread;
        epochLimit = builder.epochLimit;
        sharesLiveCode = builder.sharesLiveCode;
        observers = builder.observers;
        closeTimeout = builder.blocking ? FOR_EVER : LIVE_CLOSE_TIMEOUT;
        timer.scheduleWithFixedDelay(this::sendWhatIsDue, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A process whose code and samples are timed by {@link System#nanoTime}, which on Linux is CLOCK_MONOTONIC. */
    public ProfiledProcess process(ProcessLabels labels, CodeSource source) {
        return process(
                labels,
                source,
                timeNanos -> TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) + timeNanos - System.nanoTime());
    }

    /** A process on another clock. {@code toWallNanos} turns its times into Unix time, and is asked once an epoch. */
    public ProfiledProcess process(ProcessLabels labels, CodeSource source, LongUnaryOperator toWallNanos) {
        synchronized (lock) {
            if (closed) throw new IllegalStateException("the producer is closed");
            ProfiledProcess process = new ProfiledProcess(this, labels, source, toWallNanos);
            processes.add(process);
            return process;
        }
    }

    /** Sends all that is pending, and returns whether Kafka acknowledged it in time. */
    public boolean flush(Duration timeout) {
        synchronized (lock) {
            processes.forEach(ProfiledProcess::sendAll);
        }
        return outbox.awaitEmpty(timeout);
    }

    /** How many samples this producer has given up for lack of memory. */
    public long shedSamples() {
        return shedSamples.get();
    }

    /** It never waits for Kafka, and still answers once the producer is closed. */
    public ProducerStatus status() {
        return outbox.status(takenSamples::get);
    }

    /** Closes every process, and waits for Kafka: for 30 seconds at most, unless the producer is a blocking one. */
    @Override
    public void close() {
        synchronized (lock) {
            if (closed) return;
            closed = true;
        }
        timer.shutdown();
        try {
            synchronized (lock) {
                List.copyOf(processes).forEach(ProfiledProcess::close);
            }
            if (!outbox.awaitEmpty(closeTimeout)) {
                throw new ProducerException(
                        "Kafka did not acknowledge the last " + status().unsentSamples() + " samples in time", null);
            }
        } finally {
            outbox.close();
        }
    }

    void sendWhatIsDue() {
        synchronized (lock) {
            long nowNanos = nowNanos();
            processes.forEach(process -> process.sendWhatIsDue(nowNanos));
        }
    }

    long nowNanos() {
        return clockNanos.getAsLong();
    }

    /** One service's epochs share a partition, so that its tables and counts meet in one resolver. */
    EpochWriter newEpochWriter(Epoch epoch) {
        CRC32C hash = new CRC32C();
        hash.update(epoch.getService().getBytes(UTF_8));
        return new EpochWriter(
                epoch, outbox, hash.getValue() + ThreadLocalRandom.current().nextInt(spread), this);
    }

    void forget(ProfiledProcess process) {
        processes.remove(process);
    }

    void addHeapBytes(long bytes) {
        heapBytes += bytes;
    }

    /** The rest of the heap's budget is for open batches, which would otherwise be sent at every sample. */
    long maxHeldCodeBytes() {
        return heapBudgetBytes / 2;
    }

    /** Encoding makes open batches several times smaller. What is left then is code, and the processes with most send theirs. */
    void relieveHeap() {
        if (heapBytes <= heapBudgetBytes) return;
        processes.forEach(ProfiledProcess::sendAll);
        List<ProfiledProcess> largestFirst = new ArrayList<>(processes);
        largestFirst.sort(Comparator.comparingLong(ProfiledProcess::heapBytes).reversed());
        for (ProfiledProcess process : largestFirst) {
            if (heapBytes > maxHeldCodeBytes()) process.sendHeldCode();
        }
    }

    long usedBytes() {
        synchronized (lock) {
            return heapBytes + outbox.usedBytes();
        }
    }

    /** The settings of a producer. */
    public static final class Builder {
        private static final long MIN_BUDGET_BYTES = 4 << 20;

        private long memoryBudgetBytes = 32 << 20;
        private boolean blocking;
        private boolean sharesLiveCode;
        private Function<Epoch, @Nullable EpochObserver> observers = epoch -> null;
        private int spread = 1;
        private String topicPrefix = Cluster.DEFAULT_TOPIC_PREFIX;
        private Map<String, String> kafkaProperties = Map.of();
        private LongSupplier clockNanos = System::nanoTime;
        private Duration epochLimit = Limits.EPOCH_LIMIT;

        private Builder() {}

        /** For open batches, unsampled code and unacknowledged records: 32 MiB unless set. Kafka's client has 4 MiB beside it. */
        public Builder memoryBudgetBytes(long bytes) {
            if (bytes < MIN_BUDGET_BYTES) {
                throw new IllegalArgumentException("the budget is " + bytes + " bytes; expected 4 MiB or more");
            }
            memoryBudgetBytes = bytes;
            return this;
        }

        /** For a source that can wait, such as a file: when memory is full, calls block and nothing is shed. */
        public Builder blocking() {
            blocking = true;
            return this;
        }

        /**
         * Says that the source itself keeps the very {@link dev.hotline.protocol.code.Code} objects that it reports, for as
         * long as they are live. Holding them back until a sample lands in them then takes nothing of the budget.
         */
        public Builder sharesLiveCode() {
            sharesLiveCode = true;
            return this;
        }

        /** Internal, and free to change. The function is asked as each epoch opens. */
        public Builder observe(Function<Epoch, @Nullable EpochObserver> observerOf) {
            observers = observerOf;
            return this;
        }

        /** Over how many partitions a service's epochs go, for one that is too hot for one resolver: 1 unless set. */
        public Builder spread(int partitions) {
            if (partitions < 1) throw new IllegalArgumentException("spread is " + partitions + "; expected 1 or more");
            spread = partitions;
            return this;
        }

        /** Replaces {@code hotline} in the topics' names. */
        public Builder topicPrefix(String prefix) {
            topicPrefix = prefix;
            return this;
        }

        /** Any of Kafka's client properties, such as those for TLS and SASL. */
        public Builder kafkaProperties(Map<String, String> properties) {
            kafkaProperties = Map.copyOf(properties);
            return this;
        }

        /** Internal, and free to change: epochs end well before this age, past which a resolver would drop their code. */
        public Builder epochLimit(Duration limit) {
            if (limit.toSeconds() < 1 || limit.compareTo(Limits.EPOCH_LIMIT) > 0)
                throw new IllegalArgumentException(
                        "the limit is " + limit + "; expected 1 second to " + Limits.EPOCH_LIMIT);
            epochLimit = limit;
            return this;
        }

        Builder clockNanos(LongSupplier clock) {
            clockNanos = clock;
            return this;
        }

        /**
         * Returns at once, whether or not a broker answers.
         *
         * @throws org.apache.kafka.common.KafkaException if the address or a client property is not valid
         */
        public HotlineProducer connect(String bootstrap) {
            return writeTo(new KafkaLink(new Cluster(bootstrap, topicPrefix, kafkaProperties)));
        }

        /** Internal: for Hotline's own modules, and free to change. */
        public HotlineProducer writeTo(RecordSink sink) {
            return writeTo(SinkSource.of(sink));
        }

        /** Internal: for Hotline's own modules, and free to change. */
        public HotlineProducer writeTo(SinkSource sinks) {
            return new HotlineProducer(this, sinks);
        }
    }
}
