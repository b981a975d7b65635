package dev.hotline.app.send;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Text;
import dev.hotline.app.query.ServerOptions;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.store.symbols.kafka.Pruning;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "prune",
        header = "Remove the old symbols that no retained sample and no history names.",
        description = "It only lists them unless given --yes. A running agent publishes again what it needs.%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline symbols prune --before now-30d --bootstrap localhost:9092",
            "  hotline symbols prune --before now-30d --bootstrap kafka:9092 --server http://serve:8470 --yes"
        })
final class SymbolsPruneCommand implements Subcommand {
    @Option(
            names = "--before",
            paramLabel = "TIME",
            required = true,
            description = "Only those published before this, as now-30d or 2026-03-01T14:00:00Z.")
    String before = "";

    @Option(names = "--yes", description = "Remove them.")
    boolean removes;

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    ServerOptions server = new ServerOptions();

    @Option(names = "--no-history", description = "Ask no server, since there is no history.")
    boolean hasNoHistory;

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        Instant now = Instant.now();
        Instant limit = Converters.timeOf("--before", before, now);
        Cluster cluster = kafka.cluster();
        Set<String> named = new HashSet<>();
        if (!hasNoHistory)
            server.get(
                    "build_ids",
                    console,
                    body -> new ObjectMapper()
                            .readTree(body)
                            .required("build_ids")
                            .forEach(id -> named.add(id.asText())));
        Pruning pruning = new Pruning(cluster, limit, named);
        long sizeBytes = 0;
        for (Pruning.Published each : pruning.unneeded()) {
            NativeTableInfo table = each.entry().getTable();
            sizeBytes += table.getSizeBytes();
            console.out()
                    .write(Text.printable(
                                    table.getBuildId() + "  " + each.time().truncatedTo(ChronoUnit.SECONDS) + "  "
                                            + table.getSizeBytes() + "  " + table.getFileName())
                            + "\n");
        }
        console.out().flush();
        if (removes) pruning.remove(now);
        int count = pruning.unneeded().size();
        String what =
                String.format(Locale.ROOT, "%,d %s, of %,d bytes", count, count == 1 ? "table" : "tables", sizeBytes);
        if (count == 0) console.say("There is nothing to remove.");
        else
            console.say(
                    removes
                            ? "Removed " + what + ". Kafka frees the room as it compacts."
                            : "--yes would remove " + what + ".");
        console.say(String.format(
                Locale.ROOT,
                "Tables that stay: %,d newer than %s, and %,d whose build ids are still named.",
                pruning.newCount(),
                limit.truncatedTo(ChronoUnit.SECONDS),
                pruning.namedCount()));
    }
}
