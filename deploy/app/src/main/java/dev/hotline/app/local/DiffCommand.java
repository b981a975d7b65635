package dev.hotline.app.local;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.StandardInput;
import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.DiffReport;
import dev.hotline.app.output.Format;
import dev.hotline.perf.capture.Capture;
import dev.hotline.protocol.event.Measure;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.profile.Builds;
import dev.hotline.store.profile.Costs;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.source.SourceRoots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        header = "Compare two recordings or profiles, and fail if a function has grown.",
        footerHeading = "%nExamples:%n",
        footer = {"  hotline diff before/ after/", "  hotline diff main.pprof branch.pprof --threshold 2"})
public final class DiffCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "BEFORE", description = CaptureOptions.PATH_HELP)
    Path before = Path.of("");

    @Parameters(index = "1", paramLabel = "AFTER", description = "The same, for the program that is under test.")
    Path after = Path.of("");

    @Option(
            names = "--threshold",
            paramLabel = "POINTS",
            converter = Converters.Percent.class,
            description =
                    "End with status 1 if a share grew by more than this many percentage points, beyond sampling noise.")
    @Nullable
    Double threshold;

    @Option(
            names = "--by",
            paramLabel = "VIEW",
            defaultValue = "function",
            description = "What a row is: function, line, file, module, package or service. Default: ${DEFAULT-VALUE}.")
    Grouping by = Grouping.FUNCTION;

    @Option(
            names = "--count",
            paramLabel = "charged|self|total",
            defaultValue = "charged",
            description = "Which share is compared. Default: ${DEFAULT-VALUE}.")
    Count count = Count.CHARGED;

    @Option(
            names = "--event",
            paramLabel = "NAME",
            description = "The event to compare. Default: CPU time, or the profile's own default.")
    @Nullable
    String event;

    @Option(
            names = "--format",
            paramLabel = "table|tsv|json",
            defaultValue = "table",
            description = "A table of the largest changes (the default), or every row.")
    Format format = Format.TABLE;

    @Option(
            names = "--limit",
            paramLabel = "N",
            defaultValue = "20",
            converter = Converters.ZeroOrMore.class,
            description = "How many rows the table shows; 0 is all. Default: ${DEFAULT-VALUE}.")
    long limit;

    @Option(
            names = "--source-root",
            paramLabel = "DIR",
            description = "A checkout that has the two commits. Default: the working folder.")
    List<Path> sourceRoots = new ArrayList<>();

    @Option(
            names = "--before-source",
            paramLabel = "DIR|COMMIT",
            description =
                    "The source that BEFORE ran, so that lines are followed through edits. Default: the capture's own copies.")
    @Nullable
    String beforeSource;

    @Option(names = "--after-source", paramLabel = "DIR|COMMIT", description = "The same, for AFTER.")
    @Nullable
    String afterSource;

    private record Side(EventProfile profile, @Nullable Duration sampledTime, Builds.Texts texts) {}

    @Mixin
    CaptureOptions reading = new CaptureOptions();

    @Override
    public void run(Console console) throws IOException {
        if (StandardInput.isNamedBy(before) && StandardInput.isNamedBy(after))
            throw new UsageException("only one of BEFORE and AFTER can be standard input.");
        Side earlier = read(before, beforeSource, console);
        Side later = read(after, afterSource, console);
        EventProfile base = earlier.profile;
        EventProfile now = later.profile;
        List<Diff.Change> changes;
        try {
            changes = Diff.between(base, now, by, count, buildsOf(earlier, later));
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage() + ". Choose an event that both have with --event.", e);
        }
        if (!base.name().equals(now.name())) console.warn("this compares " + base.name() + " with " + now.name() + ".");
        if (before.toAbsolutePath().normalize().equals(after.toAbsolutePath().normalize()))
            console.warn("BEFORE and AFTER are the same, so nothing can have changed.");
        Costs costs = new Costs(base, earlier.sampledTime, now, later.sampledTime, changes.size());
        new DiffReport(base, now, changes, costs).print(format, limit == 0 ? Long.MAX_VALUE : limit, console);
        Stream.of(base, now)
                .flatMap(side -> side.heading().notes().stream())
                .distinct()
                .forEach(console::warn);
        String whyNoiseIsUnknown = Diff.whyNoiseIsUnknown(base, now);
        if (whyNoiseIsUnknown != null && format != Format.TABLE) console.warn(whyNoiseIsUnknown);
        if (threshold == null) return;
        if (now.type().measure() == Measure.SINCE_START) {
            console.warn(
                    "a sum since the start gates nothing. Take both profiles over a duration, as with Go's ?seconds=30.");
            return;
        }
        double allowed = threshold;
        List<String> grown = changes.stream()
                .filter(change -> change.grewPast(allowed))
                .map(DiffReport::describe)
                .toList();
        grown.forEach(growth -> console.say("error: " + growth));
        if (!grown.isEmpty()) throw new StatusException(1);
    }

    private Builds buildsOf(Side earlier, Side later) {
        if (beforeSource != null || afterSource != null)
            return new Builds(Builds.Versions.UNKNOWN, earlier.texts, later.texts);
        // Both captures may lead to one file on disk, from which only one of them was built.
        return new Builds(
                Builds.Versions.UNKNOWN,
                file -> {
                    List<String> lines = earlier.texts.linesOf(file);
                    return Objects.equals(lines, later.texts.linesOf(file)) ? null : lines;
                },
                later.texts);
    }

    private Builds.Texts textsAt(String source) throws IOException {
        if (Files.isDirectory(Path.of(source))) return new SourceRoots(List.of(Path.of(source))).textsAt("");
        SourceRoots roots = new SourceRoots(sourceRoots.isEmpty() ? List.of(Path.of(".")) : sourceRoots);
        if (!roots.hasCommit(source))
            throw new IOException(source + ": it is no folder, and no commit of the source root.");
        return roots.textsAt(source);
    }

    private Side read(Path path, @Nullable String source, Console console) throws IOException {
        Builds.Texts given = source == null ? null : textsAt(source);
        Capture capture = reading.open(path, console);
        Profile profile = new Profile(false, by.isOfGroups());
        Analysis.resolve(
                capture,
                // One name for both sides, so that their own code pairs.
                "program",
                reading.readSymbols(capture, console),
                ResolverSettings.ALL_STACKS,
                Instant.now(),
                profile,
                console);
        EventProfile view = Captures.eventOf(profile, event, path);
        return new Side(
                view, profile.sampledTimeOf(view), given != null ? given : Captures.sourcesOf(capture)::linesOf);
    }
}
