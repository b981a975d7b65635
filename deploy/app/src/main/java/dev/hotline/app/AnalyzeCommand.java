package dev.hotline.app;

import dev.hotline.app.output.Console;
import dev.hotline.sources.capture.Capture;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "analyze",
        header = "Print the hottest lines of a perf or JFR recording, with no broker.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  perf record -k mono -g -- node --perf-prof \\",
            "      --interpreted-frames-native-stack app.js",
            "  hotline analyze .",
            "  hotline analyze . --web",
            "  hotline analyze . --by stack --thread main --from 2s",
            "  hotline analyze recording.jfr",
            "  hotline analyze perf.data --by function --format tsv"
        })
final class AnalyzeCommand implements Subcommand {
    @Parameters(paramLabel = "CAPTURE", description = CaptureOptions.PATH_HELP)
    Path path = Path.of("");

    @Mixin
    Analysis analysis = new Analysis();

    @Option(names = "--web", description = "Also show the result on the page, until Ctrl-C.")
    boolean showsPage;

    @Mixin
    WebOptions web = new WebOptions();

    @Override
    public void run(Console console) throws IOException {
        Capture capture = analysis.reading.open(path, console);
        Profile profile = analysis.report.newProfile();
        try (ResultPage page = showsPage ? new ResultPage(web, capture, profile, console) : null) {
            analysis.resolve(
                    capture,
                    Captures.serviceOf(capture),
                    showsPage || analysis.report.view.needsStacks(),
                    page == null ? profile : page,
                    console);
            analysis.print(profile, capture, console);
            if (page != null) page.serve();
        }
    }
}
