package dev.hotline.gateway;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.gateway.once.PostWriter;
import dev.hotline.model.Warning;
import dev.hotline.producer.ProducerException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;

/** Takes a profile in a request's body. It is read whole before any of it is sent, and answered once Kafka has it all. */
public final class Gateway implements AutoCloseable {
    private static final int MAX_REQUESTS = 16;
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);

    /** The rest is for the history, and under {@code up} for the broker and the resolver. */
    private static final double HEAP_SHARE = 0.4;

    private final Cluster cluster;
    private final Bodies bodies;
    private final BooleanSupplier kafkaAnswers;
    private final Supplier<Instant> keptFrom;
    private final InstantSource clock;
    private final MeterRegistry registry;
    private final Counter repeats;
    private final PostWriter writer;
    private final Semaphore requests = new Semaphore(MAX_REQUESTS, true);
    private final HeapBudget heap =
            new HeapBudget((long) (HEAP_SHARE * (double) Runtime.getRuntime().maxMemory()));

    /**
     * @param kafkaAnswers spares a request the wait in an outage that is already known
     * @param keptFrom gives the time before which the history keeps nothing
     */
    public Gateway(
            Cluster cluster,
            int maxBytes,
            BooleanSupplier kafkaAnswers,
            Supplier<Instant> keptFrom,
            InstantSource clock,
            MeterRegistry registry,
            Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.kafkaAnswers = kafkaAnswers;
        this.keptFrom = keptFrom;
        this.clock = clock;
        this.registry = registry;
        bodies = new Bodies(maxBytes);
        writer = new PostWriter(cluster, warnings);
        repeats = Counter.builder("hotline.gateway.repeats")
                .description("Posts that were answered and not counted, since they repeated an earlier one")
                .register(registry);
        Stream.of(HttpStatus.OK, HttpStatus.BAD_REQUEST, HttpStatus.CONTENT_TOO_LARGE, HttpStatus.SERVICE_UNAVAILABLE)
                .forEach(this::answered);
    }

    private Counter answered(HttpStatus status) {
        return Counter.builder("hotline.gateway.requests")
                .description("Profiles that were posted")
                .tag("status", Integer.toString(status.getCode()))
                .register(registry);
    }

    public void mount(JavalinConfig config) {
        config.routes.post("/api/ingest", context -> answer(context, Answers.JSON));
        Handler wrongMethod = context -> Answers.JSON.refuse(
                context.header(Header.ALLOW, "POST"),
                new Refusal(
                        HttpStatus.METHOD_NOT_ALLOWED,
                        "POST the profile. With curl, send a file by --data-binary @FILE."));
        config.routes.get("/api/ingest", wrongMethod);
        config.routes.put("/api/ingest", wrongMethod);
        config.routes.post("/v1development/profiles", context -> answer(context, Answers.OTLP));
    }

    private void answer(Context context, Answers answers) throws IOException, InterruptedException {
        try {
            take(context, answers);
        } catch (Refusal | BadProfileException | ProducerException | KafkaException e) {
            answers.refuse(context, refusalOf(e));
        }
        answered(context.status()).increment();
    }

    /** The producer wraps what its own thread meets. */
    private Refusal refusalOf(RuntimeException failure) {
        String cure = "Send it again: it counts whole, and only once.";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Refusal refusal) return refusal;
            if (cause instanceof BadProfileException bad)
                return new Refusal(
                        bad.isTooLarge ? HttpStatus.CONTENT_TOO_LARGE : HttpStatus.BAD_REQUEST,
                        "The body: " + bad.getMessage() + ".");
            if (cause instanceof AuthorizationException)
                cure =
                        "Run `hotline topics create`, and give this server the ACLs in docs/security.md, such as those for "
                                + cluster.name(Topic.POSTS) + ".";
        }
        return new Refusal(
                HttpStatus.SERVICE_UNAVAILABLE,
                "Kafka did not confirm the profile (" + failure.getMessage() + "). " + cure);
    }

    private void take(Context context, Answers answers) throws IOException, InterruptedException {
        boolean isOtlp = answers == Answers.OTLP;
        IngestQuery query = IngestQuery.read(context.queryParamMap(), isOtlp);
        bodies.checkHeaders(context, isOtlp);
        if (!requests.tryAcquire(MAX_WAIT.toSeconds(), TimeUnit.SECONDS)) throw Refusal.busy();
        try (HeapBudget.Claim claim = heap.new Claim()) {
            PostedProfile post = new PostedProfile(
                    context, answers, query, bodies.read(context, claim::take), clock.instant(), claim::take);
            post.checkAge(keptFrom);
            if (!kafkaAnswers.getAsBoolean())
                throw new Refusal(
                        HttpStatus.SERVICE_UNAVAILABLE, "Kafka does not answer, so the profile is not taken.");
            writer.write(post);
            if (post.isRepeat()) repeats.increment();
        } finally {
            requests.release();
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}
