package dev.hotline.app.send;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.FreshWarnings;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.local.CaptureOptions;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.HealthOptions;
import dev.hotline.app.server.Serving;
import dev.hotline.host.Agent;
import dev.hotline.host.SmallHeap;
import dev.hotline.host.jvm.Sampling;
import dev.hotline.host.perf.Target;
import dev.hotline.model.HostClock;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProducerException;
import dev.hotline.producer.ProducerStatus;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.web.listen.Access;
import dev.hotline.web.listen.Health;
import dev.hotline.web.listen.Listener;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "agent",
        header = "Profile running processes, and send their samples to Kafka.",
        description = "It runs until it is stopped, or the processes of --pid have ended.%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline agent --pid 4242 --bootstrap localhost:9092 --service shop",
            "  hotline agent --pid 4242,4343 --attach --attach-node --bootstrap kafka:9092",
            "  hotline agent --cgroup system.slice/shop.service --bootstrap kafka:9092",
            "  hotline agent --all --bootstrap kafka:9092 --label region=eu --http 9465"
        })
public final class AgentCommand implements Subcommand {
    @Option(names = "--pid", paramLabel = "PID", split = ",", description = "These processes, and their children.")
    List<Long> pids = new ArrayList<>();

    @Option(names = "--cgroup", paramLabel = "PATH", description = "Whatever runs in this cgroup, or below it.")
    @Nullable
    String cgroup;

    @Option(names = "--all", description = "The whole host.")
    boolean wholeHost;

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    LabelOptions labels = new LabelOptions();

    @Option(
            names = "--frequency",
            paramLabel = "HZ",
            defaultValue = "19",
            converter = Converters.OneOrMore.class,
            description = "Samples for each CPU second. Default: ${DEFAULT-VALUE}.")
    int hertz;

    @Option(
            names = "--attach",
            description =
                    "Give running JVMs names: by async-profiler, or by the HotSpot agent if they keep frame pointers.")
    boolean attaches;

    @Option(
            names = "--attach-node",
            description = "Give running Node.js processes names, by opening the inspector of each for a moment.")
    boolean attachesNode;

    @Mixin
    JvmOptions jvm = new JvmOptions();

    @Option(
            names = "--memory-budget",
            paramLabel = "SIZE",
            defaultValue = "32M",
            converter = Converters.StoreSize.class,
            description = "For samples and code that wait for Kafka. Default: ${DEFAULT-VALUE}.")
    long memoryBytes;

    @Mixin
    SpreadOption spread = new SpreadOption();

    @Option(
            names = "--file-budget",
            paramLabel = "SIZE",
            defaultValue = "64M",
            converter = Converters.StoreSize.class,
            description = "The disk that each jitdump or log may take. Default: ${DEFAULT-VALUE}.")
    long fileBytes;

    @Option(
            names = "--keep-files",
            description = "Neither shrink those files, nor delete them when their process ends.")
    boolean keepsFiles;

    @Mixin
    HealthOptions health = new HealthOptions();

    @Mixin
    CaptureOptions reading = new CaptureOptions();

    private volatile boolean isProfiling;
    private boolean hasToldOfLoss;

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        if (Stream.of(!pids.isEmpty(), cgroup != null, wholeHost)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new UsageException("give one of --pid, --cgroup and --all.");
        }
        Cluster cluster = kafka.cluster();
        Target target = wholeHost ? new Target.Host() : cgroup != null ? Agent.cgroup(cgroup) : Agent.processes(pids);
        Sampling sampling = jvm.sampling(hertz, /* isJvm= */ false);

        Access http = health.access();
        FreshWarnings warnings = new FreshWarnings(console);
        HostClock clock = HostClock.system();
        SmallHeap.keep();
        try (StopSignal stop = StopSignal.forServer()) {
            LiveLink link = LiveLink.open(
                    cluster,
                    labels,
                    reading,
                    HotlineProducer.builder().memoryBudgetBytes(memoryBytes).spread(spread.partitions),
                    clock,
                    console,
                    warnings);
            HotlineProducer producer = link.destination().producer();
            Agent agent = new Agent(link.destination(), clock, warnings);
            stop.onRequest(agent::stop);
            stop.onGivingUp(() -> tellOfLoss(producer.status(), console));
            link.watch().onRefusal(agent::stop);
            try (link;
                    Listener listener = http == null ? null : new Listener(http, routes(agent, link, stop)::mount)) {
                agent.run(
                        target,
                        sampling,
                        new Agent.Consent(
                                attaches,
                                attachesNode ? Path.of(System.getProperty("hotline.home", ""), "deploy/node") : null),
                        keepsFiles ? OptionalLong.empty() : OptionalLong.of(fileBytes),
                        () -> {
                            isProfiling = true;
                            console.say("Profiling at " + hertz + " Hz, for Kafka at " + cluster.bootstrap()
                                    + (listener == null ? "" : ", with metrics at " + listener.url() + "metrics")
                                    + ".");
                        });
                // With nothing to send, the producer has not met it.
                RuntimeException refusal = link.kafka().refusal();
                if (refusal != null) throw refusal;
            } catch (ProducerException | KafkaException e) {
                boolean isTold = tellOfLoss(producer.status(), console);
                // A producer that only ran out of time has no more to say.
                if (isTold && e instanceof ProducerException && e.getCause() == null) throw new StatusException(1);
                throw e;
            }
            if (tellOfLoss(producer.status(), console)) throw new StatusException(1);
        }
    }

    private Health routes(Agent agent, LiveLink link, StopSignal stop) {
        PrometheusMeterRegistry registry = Serving.newRegistry();
        AgentMetrics.register(registry, agent, link);
        return new Health(agent::sinceLastStep, () -> whyNotReady(link, stop), registry::scrape);
    }

    private @Nullable String whyNotReady(LiveLink link, StopSignal stop) {
        SendingWatch.Fault fault = link.watch().fault();
        if (fault != null) return fault.text;
        return isProfiling && link.kafka().isUp() && !stop.isRequested() ? null : "It is starting or stopping.";
    }

    /** Returns whether the last samples will never be counted. A stop that runs out of time may call as well. */
    private synchronized boolean tellOfLoss(ProducerStatus status, Console console) {
        if (hasToldOfLoss) return true;
        if (status.unsentSamples() > 0) {
            console.say(String.format(
                    Locale.ROOT,
                    "error: %,d samples were not sent, since Kafka at %s did not take them.",
                    status.unsentSamples(),
                    kafka.bootstrap));
            hasToldOfLoss = true;
        }
        if (!status.misdatedBy().isZero()) {
            console.say(String.format(
                    Locale.ROOT,
                    "error: resolvers reject %,d samples, since this host's clock is ahead of Kafka's.",
                    status.misdatedSamples()));
            hasToldOfLoss = true;
        }
        return hasToldOfLoss;
    }
}
