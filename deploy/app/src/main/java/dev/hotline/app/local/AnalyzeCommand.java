package dev.hotline.app.local;

import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.WebOptions;
import dev.hotline.perf.capture.Capture;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "analyze",
        header = "Print the hottest lines of a recording or a profile, with no broker.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  perf record -k mono -g -- node --perf-prof \\",
            "      --interpreted-frames-native-stack app.js",
            "  hotline analyze .",
            "  hotline analyze . --web",
            "  hotline analyze . --by stack --thread main --from 2s",
            "  hotline analyze recording.jfr",
            "  hotline analyze cpu.pprof",
            "  zstd -dc cpu.pprof.zst | hotline analyze -",
            "  hotline analyze . --format pprof > cpu.pprof",
            "  hotline analyze perf.data --by function --format tsv"
        })
public final class AnalyzeCommand implements Subcommand {
    @Parameters(paramLabel = "CAPTURE", description = CaptureOptions.PATH_HELP)
    Path path = Path.of("");

    @Mixin
    Analysis analysis = new Analysis();

    @Option(names = "--event", paramLabel = "NAME", description = "Print only this event.")
    @Nullable
    String event;

    @Option(names = "--web", description = "Also show the result on the page, until Ctrl-C.")
    boolean showsPage;

    @Mixin
    WebOptions web = new WebOptions();

    @Override
    public void run(Console console) throws IOException {
        analysis.report.check(console);
        Capture capture = analysis.reading.open(path, console);
        Profile profile = analysis.report.newProfile();
        ResultPage page = showsPage ? new ResultPage(web, capture, profile, console) : null;
        analysis.resolve(
                capture,
                Captures.serviceOf(capture),
                showsPage || analysis.report.needsExactStacks(),
                page == null ? profile : page,
                console);
        if (event != null) Captures.eventOf(profile, event, path);
        analysis.print(profile, capture, console);
        if (page != null) page.serve();
    }
}
