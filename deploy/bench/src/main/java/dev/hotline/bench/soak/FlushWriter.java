package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackTreeWriter;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.FlushEdge;
import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Commits made-up flushes as resolvers do, a few each second, on a thread of its own. Each has the same number of samples. */
final class FlushWriter implements AutoCloseable {
    static final int FLUSH_SAMPLES = 1_000_003;

    private static final int SERVICES = 16;
    private static final int FUNCTIONS = 400;
    private static final int ROWS = 100;
    private static final long PERIOD_NANOS = 1000;
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** Late counts reach back this far, so that there are hours to roll up all along. */
    private static final Duration LATEST = Duration.ofHours(5);

    final LineSums expected = new LineSums();
    private final Cluster cluster;
    private final SplittableRandom random;
    private final CompletableFuture<Void> writing;
    private volatile boolean stopping;

    FlushWriter(Cluster cluster, SplittableRandom random) {
        this.cluster = cluster;
        this.random = random;
        writing = CompletableFuture.runAsync(
                this::write, task -> Thread.ofPlatform().daemon().start(task));
    }

    private void write() {
        int partitionCount = requireNonNull(cluster.ensureTopics().get(Topic.LINES));
        try (KafkaProducer<byte[], byte[]> producer =
                cluster.newProducer(Map.of(), Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "flushes"))) {
            producer.initTransactions();
            for (long number = 1; !stopping; number++) {
                int service = random.nextInt(SERVICES);
                producer.beginTransaction();
                send(producer, service, service % partitionCount, new FlushEdge(number, /* hasPeer= */ true));
                producer.commitTransaction();
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any send did.
    private void send(KafkaProducer<byte[], byte[]> producer, int service, int partition, FlushEdge edge) {
        Instant time = Instant.now().minusSeconds(random.nextInt(3) == 0 ? random.nextLong(LATEST.toSeconds()) : 0);
        Series series = new Series(
                time.truncatedTo(ChronoUnit.MINUTES).toEpochMilli(),
                "service-" + service,
                "",
                Map.of(),
                EventType.implied("cpu-clock", "nanoseconds"));
        List<Site> sites = random.ints(0, FUNCTIONS)
                .distinct()
                .limit(ROWS)
                .mapToObj(function -> Site.resolved(
                        Position.at(SourceFunction.named("f" + function), "a.js", function + 1, null),
                        Kind.OPTIMIZED,
                        null,
                        false))
                .toList();
        SiteTree tree = new SiteTree();
        LineRowWriter rows = new LineRowWriter();
        long samplesLeft = FLUSH_SAMPLES;
        for (int at = 0; at < ROWS; at++) {
            long samples = at == ROWS - 1 ? samplesLeft : 1 + random.nextInt(FLUSH_SAMPLES / ROWS);
            long weight = samples * PERIOD_NANOS;
            samplesLeft -= samples;
            LineRow row =
                    new LineRow(series, sites.get(at), new Counts(samples, samples, samples, weight, weight, weight));
            expected.line(row);
            tree.add(tree.child(MergedStacks.NO_PARENT, 2 * at), samples, weight);
            producer.send(edge.mark(
                    new ProducerRecord<>(cluster.name(Topic.LINES), partition, null, rows.write(row)), at, ROWS));
        }
        StackTreeWriter.write(
                series,
                new SiteStacks(tree, sites, Amount.ZERO),
                record -> producer.send(
                        edge.mark(new ProducerRecord<>(cluster.name(Topic.STACKS), partition, null, record), 0, 1)));
    }

    void checkAlive() {
        if (writing.isDone()) writing.join();
    }

    /** Once its last flush is committed. */
    @Override
    public void close() {
        stopping = true;
        writing.join();
    }
}
