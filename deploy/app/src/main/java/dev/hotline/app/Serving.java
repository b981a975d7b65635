package dev.hotline.app;

import dev.hotline.app.output.Console;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.store.history.History;
import dev.hotline.store.history.LateSymbols;
import dev.hotline.store.history.kafka.Ingestion;
import dev.hotline.store.symbols.kafka.KafkaTables;
import dev.hotline.web.WebServer;
import dev.hotline.web.source.SourceRoots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.BiConsumer;

/** A history that Kafka feeds, with its page. */
final class Serving {
    private Serving() {}

    /** Until it is stopped. {@code onReady} gets the page's URL and a way to stop it. */
    static void run(
            Cluster cluster, Path folder, HistoryOptions options, Console console, BiConsumer<String, Runnable> onReady)
            throws IOException, InterruptedException {
        SourceRoots sources = new SourceRoots(options.web.sourceRoots);
        try (History history = History.open(folder, options.memoryBytes);
                KafkaTables symbols = new KafkaTables(cluster, console::warn)) {
            Ingestion ingestion =
                    new Ingestion(cluster, history, options.retention(), InstantSource.system(), console::warn);
            try (WebServer server = options.web.start(
                    WebOptions.DEFAULT_PORT,
                    new WebServer.Content(history, new LateSymbols(symbols), sources, ingestion::notices),
                    console)) {
                onReady.accept(server.url(), ingestion::stop);
                ingestion.run(symbols);
            }
        }
    }
}
