package dev.hotline.app;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.local.Captures;
import dev.hotline.app.local.ReportOptions;
import dev.hotline.app.local.ResultPage;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.BackgroundResolver;
import dev.hotline.app.server.WebOptions;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Stack;
import dev.hotline.store.profile.kafka.SinkReader;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        header = "Send a real recording through Kafka, and print its hottest lines.",
        description = "Broker, resolver and store run in this process, and leave nothing behind.%n",
        footerHeading = "%nExamples:%n",
        footer = {"  hotline demo", "  hotline demo --web", "  hotline demo --by stack"})
final class DemoCommand implements Subcommand {
    private static final String CAPTURE = "deploy/examples/routes";
    private static final long STORE_BYTES = 16 << 20;
    private static final Duration FLUSH_INTERVAL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    @Mixin
    ReportOptions report = new ReportOptions();

    @Option(names = "--web", description = "Also show the result on the page, until Ctrl-C.")
    boolean showsPage;

    @Mixin
    WebOptions web = new WebOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        report.check(console);
        Path home = Path.of(System.getProperty("hotline.home", ""));
        Capture capture = new Capture(home.resolve(CAPTURE), JitOptions.DEFAULT, console::warn);
        Profile profile = new Profile();
        ResultPage page = showsPage ? new ResultPage(web, capture, profile, console) : null;
        if (!sendThroughKafka(
                capture, page == null ? profile : page, () -> isWhole(profile, capture.sampleCount()), console)) return;
        console.say("");
        report.print(profile, Captures.sourcesOf(capture), /* soughtSymbols= */ true, console);
        if (page != null) page.serve();
    }

    /** Returns false if it was stopped. */
    private static boolean sendThroughKafka(Capture capture, CountSink sink, BooleanSupplier hasAll, Console console)
            throws IOException, InterruptedException {
        Path sharedMemory = Path.of("/dev/shm");
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        ResolverSettings settings = new ResolverSettings(Set.of(), ResolverSettings.DEFAULT_STACK_BUDGET);
        console.say("Starting a Kafka broker and a resolver ...");
        try (StopSignal stop = new StopSignal();
                ScratchFolder data = ScratchFolder.in(temporary);
                ScratchFolder tables = ScratchFolder.in(Files.isWritable(sharedMemory) ? sharedMemory : temporary);
                EmbeddedBroker broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, data.path());
                TableStore store =
                        TableStore.shared(tables.path(), STORE_BYTES, TableStore.halfTheHeapBytes(), console::warn);
                BackgroundResolver resolver = new BackgroundResolver(
                        Cluster.at(broker.bootstrap()),
                        store,
                        settings,
                        FLUSH_INTERVAL,
                        /* threadCount= */ 1,
                        new SimpleMeterRegistry(),
                        console)) {
            console.say("Publishing " + CAPTURE + ", a recording of Node.js ...");
            publishSymbols(capture, Cluster.at(broker.bootstrap()), console);
            try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(broker.bootstrap())) {
                capture.replay(
                        producer,
                        new ProcessLabels(Captures.serviceOf(capture), "", Map.of()),
                        Instant.now(),
                        () -> {});
            }
            readUntil(
                    () -> stop.isRequested() || resolver.hasEnded() || hasAll.getAsBoolean(),
                    Cluster.at(broker.bootstrap()),
                    sink,
                    console);
            return !stop.isRequested();
        }
    }

    /** The capture has all that it needs, so no server is asked, and the user's cache is left as it is. */
    private static void publishSymbols(Capture capture, Cluster cluster, Console console) throws IOException {
        try (ScratchFolder cache = ScratchFolder.in(Path.of(System.getProperty("java.io.tmpdir")));
                SymbolPublisher publisher = new SymbolPublisher(cluster, console::warn)) {
            capture.readSymbols(SymbolSettings.of(List.of(), cache.path(), Map.of()), _ -> {})
                    .forEach(publisher::publish);
        }
    }

    /** Reads until both sinks have every sample. */
    private static void readUntil(BooleanSupplier isDone, Cluster cluster, CountSink sink, Console console)
            throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
        try (SinkReader reader =
                new SinkReader(cluster, Instant.EPOCH, List.of(Topic.LINES, Topic.STACKS), _ -> true, console::warn)) {
            while (!isDone.getAsBoolean()) {
                if (System.nanoTime() - deadlineNanos > 0)
                    throw new IOException("the resolver did not finish within two minutes");
                Thread.sleep(FLUSH_INTERVAL);
                reader.readAvailable(sink, (_, _) -> {});
            }
        }
    }

    private static boolean isWhole(Profile profile, long sampleCount) {
        List<EventProfile> events = profile.events();
        return events.stream()
                                .mapToLong(event -> event.summary().all().samples())
                                .sum()
                        == sampleCount
                && events.stream()
                                .flatMap(EventProfile::stacks)
                                .mapToLong(Stack::samples)
                                .sum()
                        == sampleCount;
    }
}
