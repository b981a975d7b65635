package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.FreshWarnings;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.model.HostClock;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.kafka.ResolverLoop;
import dev.hotline.store.code.TableStore;
import dev.hotline.web.listen.Access;
import dev.hotline.web.listen.Health;
import dev.hotline.web.listen.Listener;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "resolver",
        header = "Turn samples from Kafka into counts, until it is stopped.",
        description = "Run any number: they share the partitions, and those on one host share their tables.%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline resolver --bootstrap localhost:9092 --http 9464",
            "  hotline resolver --bootstrap kafka:9092 --flush 60s --keep-label host"
        })
public final class ResolverCommand implements Subcommand {
    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    ResolverOptions resolving = new ResolverOptions();

    @Mixin
    HealthOptions health = new HealthOptions();

    @Option(
            names = "--flush",
            paramLabel = "TIME",
            defaultValue = "10s",
            converter = Converters.Span.class,
            description = "How often counts are committed. Default: ${DEFAULT-VALUE}; 60s suits a large fleet.")
    Duration flushInterval = Duration.ZERO;

    private final Duration epochLimit;

    public ResolverCommand(Duration epochLimit) {
        this.epochLimit = epochLimit;
    }

    @Override
    public void run(Console console) throws IOException {
        Cluster cluster = kafka.cluster();
        PrometheusMeterRegistry registry = Serving.newRegistry();
        Access http = health.access();
        try (StopSignal stop = StopSignal.forServer();
                TableStore store = resolving.openStore(console);
                Readiness readiness = new Readiness(cluster)) {
            ResolverStart start = new ResolverStart(
                    cluster,
                    () -> new ResolverLoop(
                            cluster,
                            store,
                            resolving.settings(epochLimit),
                            flushInterval,
                            resolving.threadCount,
                            HostClock.system(),
                            registry,
                            console::warn),
                    new FreshWarnings(console));
            Health routes =
                    new Health(start::sinceLastStep, () -> readiness.whyNot(start.isWorking()), registry::scrape);
            try (Listener listener = http == null ? null : new Listener(http, routes::mount)) {
                String metrics = listener == null ? "" : "metrics at " + listener.url() + "metrics";
                stop.onRequest(start::cancel);
                ResolverLoop loop = start.await(() -> console.warn("Kafka at " + cluster.bootstrap()
                        + " does not answer, and the resolver waits for it"
                        + (listener == null ? "" : ", with " + metrics)
                        + ". Check the address, and that --kafka-config matches the broker's TLS and SASL."));
                if (loop == null) return;
                stop.onRequest(loop::stop);
                console.say("Resolving " + cluster.name(Topic.SAMPLES) + " at " + cluster.bootstrap()
                        + ", with tables in " + resolving.store.folder + (listener == null ? "" : " and " + metrics)
                        + ". Ctrl-C stops it.");
                loop.run();
            }
        }
    }
}
