package dev.hotline.app.local;

import dev.hotline.app.cli.StopSignal;
import dev.hotline.app.output.Console;
import dev.hotline.app.server.WebOptions;
import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Usage;
import dev.hotline.perf.capture.Capture;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.HeldCounts;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.profile.source.SourceRoots;
import dev.hotline.web.WebServer;
import dev.hotline.web.listen.Access;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** The page for one capture's result. It takes the counts on their way to another sink. */
public final class ResultPage implements CountSink {
    private final Access access;
    private final Console console;
    private final CountSink other;
    private final SourceRoots sources;
    private final HeldCounts counts = new HeldCounts();

    public ResultPage(WebOptions options, Capture capture, CountSink other, Console console) throws IOException {
        access = options.access(0);
        this.console = console;
        this.other = other;
        sources =
                new SourceRoots(options.sourceRoots.isEmpty() ? Captures.sourceRootsOf(capture) : options.sourceRoots);
    }

    @Override
    public void line(LineRow row) {
        other.line(row);
        counts.line(row);
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        other.stacks(series, stacks);
        counts.stacks(series, stacks);
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        other.coverage(series, processes);
        counts.coverage(series, processes);
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        counts.usage(series, busiest);
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        other.vmProfile(snapshot);
        counts.vmProfile(snapshot);
    }

    /** Until the process is told to stop. */
    public void serve() throws IOException {

        List<Seen> services;
        try (Snapshot snapshot = counts.open(null)) {
            services = snapshot.services();
        }
        if (services.isEmpty()) throw new IOException("there are no samples to show on a page.");
        Seen service = services.getFirst();
        try (StopSignal stop = new StopSignal();
                WebServer server = new WebServer(
                        access,
                        new WebServer.Content(counts, /* replays= */ null, sources, InstantSource.system(), List::of),
                        _ -> {},
                        console::warn)) {
            String url = server.url() + "?service=" + URLEncoder.encode(service.name(), StandardCharsets.UTF_8)
                    + "&from=" + service.first() + "&to=" + service.last();
            console.say("The page is at " + url + " until Ctrl-C.");
            if (console.errIsTerminal()) openInBrowser(url);
            stop.await();
        }
    }

    private void openInBrowser(String url) {
        boolean isMac = System.getProperty("os.name", "").startsWith("Mac");
        if (!isMac && Stream.of("DISPLAY", "WAYLAND_DISPLAY").noneMatch(console.environment()::containsKey)) return;
        try {
            new ProcessBuilder(isMac ? "open" : "xdg-open", url)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            console.say("Open it in a browser.");
        }
    }
}
