package dev.hotline.app.query;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.FilterOptions;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.local.Captures;
import dev.hotline.app.local.ReportOptions;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Progress;
import dev.hotline.app.output.SourceText;
import dev.hotline.model.SampleSelection;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.export.View;
import dev.hotline.store.profile.kafka.Backlog;
import dev.hotline.store.profile.kafka.SinkReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "top",
        header = "Print the hottest lines that resolvers have counted.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline top --bootstrap localhost:9092",
            "  hotline top --bootstrap localhost:9092 --service shop --since 5m --follow",
            "  hotline top --bootstrap localhost:9092 --by package",
            "  hotline top --bootstrap localhost:9092 --replay --since 90s --label pod=web-1"
        })
public final class TopCommand implements Subcommand {
    private static final Duration FOLLOW_INTERVAL = Duration.ofSeconds(2);

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    ReportOptions report = new ReportOptions();

    @Mixin
    FilterOptions filter = new FilterOptions();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            defaultValue = "1h",
            converter = Converters.Span.class,
            description = "Start with what resolvers committed this long ago. Default: ${DEFAULT-VALUE}.")
    Duration since = Duration.ZERO;

    @Option(names = "--event", paramLabel = "NAME", description = "Print only this event.")
    @Nullable
    String event;

    @Option(names = "--follow", description = "Keep adding new counts, and print again whenever there are some.")
    boolean follow;

    @Option(
            names = "--replay",
            description =
                    "Resolve the samples in Kafka again, so that any label and times to the second can be chosen.")
    boolean replays;

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description =
                    "With --replay, the first samples' time, as now-90s or 2026-03-01T14:00:05Z. Default: --since before --to.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "TIME", description = "With --replay, the end of their time. Default: now.")
    @Nullable
    String to;

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        report.check(console);
        if (follow && report.format == ReportOptions.ResultFormat.PPROF)
            throw new UsageException("--follow needs a format that is text.");
        if (replays && follow) throw new UsageException("--replay does not go with --follow.");
        if (!replays && (from != null || to != null)) throw new UsageException("--from and --to need --replay.");
        Cluster cluster = kafka.cluster();
        Instant start = Instant.now().minus(since);
        Profile profile = report.newProfile();
        if (event != null) profile.keepOnly(event);
        if (replays) {
            replay(profile, cluster, console);
            return;
        }
        List<Topic> topics = List.of(Topic.LINES, Topic.STACKS, Topic.VM_PROFILES);
        try (SinkReader reader = new SinkReader(cluster, start, topics, filter::accepts, console::warn)) {
            try (Progress progress = new Progress(console, "Reading", 0, null)) {
                reader.readAvailable(profile, progress::set);
            }
            print(profile, console);
            explainGaps(profile, cluster, console);
            while (follow) {
                Thread.sleep(FOLLOW_INTERVAL);
                if (reader.readAvailable(profile, (_, _) -> {})) print(profile, console);
            }
        }
    }

    private void replay(Profile profile, Cluster cluster, Console console) throws IOException {
        Instant now = Instant.now();
        Instant end = to == null ? now : Converters.timeOf("--to", to, now);
        Instant start = from == null ? end.minus(since) : Converters.timeOf("--from", from, now);
        if (!start.isBefore(end)) throw new UsageException("--from must be earlier than --to.");
        new TopicReplay(new SampleSelection(filter.labels(), start.toEpochMilli(), end.toEpochMilli()), event)
                .countInto(profile, cluster, filter, console);
        print(profile, console);
        if (profile.events().isEmpty())
            console.say(requireNonNullElse(
                    filter.whyNoServiceMatches(),
                    "No samples that resolvers have counted match in that time"
                            + (filter.labels().isEmpty()
                                    ? "."
                                    : ". Check the name and the value of each label in "
                                            + new TreeMap<>(filter.labels()) + ".")));
    }

    private void print(Profile profile, Console console) throws IOException {
        if (follow && report.format == ReportOptions.ResultFormat.TABLE)
            console.out().write(console.columns() > 0 ? "\033[H\033[2J" : "\n");

        report.print(profile, new SourceText(null, Path.of(""), profile.end()), /* soughtSymbols= */ true, console);
    }

    private void explainGaps(Profile profile, Cluster cluster, Console console) {
        long backlog = Backlog.batches(cluster).orElse(0);
        if (backlog > 0) {
            console.say(backlog
                    + " batches of samples are not counted yet. A running resolver commits them at its next flush.");
        }
        String whyNoMatch = filter.whyNoMatch();
        if (report.view() == View.VM && !profile.vmProfiles().methods().isEmpty()) return;
        if (!profile.events().isEmpty()) {
            if (report.needsExactStacks()
                    && profile.events().stream()
                            .anyMatch(shown -> shown.stacks().findAny().isEmpty())) {
                console.warn("there are no stacks, as with a resolver's --stack-budget 0, so totals are too low.");
            }
        } else if (!profile.choices().isEmpty()) {
            console.say("No counts for event " + event + " in that time. There are some for: "
                    + Captures.eventNamesOf(profile));
        } else if (whyNoMatch != null) {
            console.say(whyNoMatch);
        } else if (backlog == 0 && report.view() != View.VM) {
            console.say("No counts in that time. Run `hotline resolver` and `hotline publish`, or widen --since.");
        }
    }
}
