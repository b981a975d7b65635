package dev.hotline.app.local;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Progress;
import dev.hotline.formats.Naming;
import dev.hotline.perf.capture.Capture;
import dev.hotline.perf.capture.SampleFilter;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Resolves a capture with no broker, and prints the samples that the user has chosen. */
public final class Analysis {
    /** Of a minute's samples. The split that opens the table is then good to a percent. */
    private static final long STACKS_FOR_THE_SPLIT = 20_000;

    @Mixin
    public ReportOptions report = new ReportOptions();

    @Option(
            names = {"--process", "--pid"},
            paramLabel = "PID|NAME",
            split = ",",
            description = "Only these processes.")
    Set<String> processes = new HashSet<>();

    @Option(names = "--thread", paramLabel = "ID|NAME|main", split = ",", description = "Only these threads.")
    Set<String> threads = new HashSet<>();

    @Option(
            names = "--from",
            paramLabel = "TIME",
            converter = Converters.Offset.class,
            description = "Only from this long after the first sample, such as 2.5s.")
    Duration from = Duration.ZERO;

    @Option(
            names = "--to",
            paramLabel = "TIME",
            converter = Converters.Span.class,
            description = "Only up to this long after it.")
    @Nullable
    Duration to;

    @Mixin
    public CaptureOptions reading = new CaptureOptions();

    public SampleFilter filter() {
        if (to != null && to.compareTo(from) <= 0) throw new UsageException("--to must be later than --from.");
        return new SampleFilter(processes, threads, from, to);
    }

    public Profile resolve(Capture capture, String service, Console console) throws IOException {
        Profile profile = report.newProfile();
        resolve(capture, service, report.needsExactStacks(), profile, console);
        return profile;
    }

    public void resolve(Capture capture, String service, boolean needsStacks, CountSink sink, Console console)
            throws IOException {
        capture.keepOnly(filter());
        List<NativeTable> tables = reading.readSymbols(capture, console);
        long stackBudget = needsStacks || capture.hasBytecode()
                ? ResolverSettings.ALL_STACKS
                : report.needsStacks() ? STACKS_FOR_THE_SPLIT : ResolverSettings.NO_STACKS;
        Instant end = Instant.now();
        capture.vmProfilesByPid()
                .forEach((pid, methods) -> Captures.dated(methods, end)
                        .forEach(method -> sink.vmProfile(method.toBuilder()
                                .setService(service)
                                .addAllLabels(Labels.toWire(Map.of("pid", pid.toString())))
                                .build())));
        resolve(capture, service, tables, stackBudget, end, sink, console);
    }

    static void resolve(
            Capture capture,
            String service,
            List<NativeTable> tables,
            long stackBudget,
            Instant end,
            CountSink sink,
            Console console)
            throws IOException {
        try (Progress progress = new Progress(console, "Resolving", capture.entryCount(), null);
                InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), stackBudget), tables, sink, console::warn);
                HotlineProducer producer = HotlineProducer.builder()
                        .blocking()
                        .sharesLiveCode()
                        .writeTo(new MemorySink(resolver::receive))) {
            capture.replay(
                    producer, new Naming(new ProcessLabels(service, "", Map.of()), false, false), end, progress::step);
        }
    }

    public void print(Profile profile, Capture capture, Console console) throws IOException {
        if (profile.events().isEmpty() && capture.sampleCount() > 0)
            console.warn("no sample of the recording passes the filters. " + capture.describeChoices());
        report.print(profile, Captures.sourcesOf(capture), !reading.noSymbols, console);
    }
}
