package dev.hotline.app.cli;

import dev.hotline.app.output.Console;
import dev.hotline.store.history.clickhouse.ClickHouse;
import dev.hotline.store.history.clickhouse.ClickHouseAddress;
import dev.hotline.web.listen.Pem;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command finds a history in ClickHouse. No error quotes a value, since a URL too may hold a password. */
public final class ClickHouseOptions {
    @Option(
            names = "--clickhouse",
            paramLabel = "URL",
            description =
                    "The HTTP port of ClickHouse, as in http://clickhouse:8123, or those of several servers with commas between.")
    @Nullable
    String urls;

    @Option(
            names = "--clickhouse-cluster",
            paramLabel = "NAME",
            description = "The cluster whose shards and replicas keep the history.")
    @Nullable
    String cluster;

    @Option(
            names = "--clickhouse-database",
            paramLabel = "NAME",
            defaultValue = "hotline",
            description = "Default: ${DEFAULT-VALUE}.")
    String database = "";

    @Option(
            names = "--clickhouse-user",
            paramLabel = "NAME",
            defaultValue = "default",
            description = "Default: ${DEFAULT-VALUE}.")
    String user = "";

    @Option(
            names = "--clickhouse-password",
            paramLabel = "SECRET",
            description = "Set it as HOTLINE_CLICKHOUSE_PASSWORD, which `ps` does not show.")
    String password = "";

    @Option(
            names = "--clickhouse-ca",
            paramLabel = "FILE",
            description = "For https, trust these certificates in PEM, and not the JDK's.")
    @Nullable
    Path authorityFile;

    public boolean isGiven() {
        return urls != null && !urls.isEmpty();
    }

    public ClickHouse database(Console console) throws IOException {
        if (urls == null || urls.isEmpty())
            throw new UsageException("give ClickHouse's HTTP port with --clickhouse URL.");
        if (!ClickHouseAddress.DATABASE_NAME.matcher(database).matches())
            throw new UsageException("--clickhouse-database takes letters, digits and _, with no digit first.");
        if (cluster != null && !ClickHouseAddress.CLUSTER_NAME.matcher(cluster).matches())
            throw new UsageException("--clickhouse-cluster takes letters, digits, and _ . or -.");
        List<URI> servers = Stream.of(urls.split(",", -1))
                .map(ClickHouseOptions::parse)
                .distinct()
                .toList();
        if (authorityFile != null && !servers.stream().allMatch(url -> "https".equals(url.getScheme())))
            throw new UsageException("--clickhouse-ca needs https in --clickhouse.");
        // A secret that comes from a file often ends in a line break.
        String secret = password.replaceFirst("\\R\\z", "");
        return new ClickHouse(
                new ClickHouseAddress(
                        servers,
                        database,
                        cluster,
                        user,
                        secret,
                        authorityFile == null ? null : Pem.trusting(authorityFile)),
                InstantSource.system(),
                console::warn);
    }

    private static URI parse(String text) {
        if (text.contains("@") || text.contains("?"))
            throw new UsageException(
                    "--clickhouse takes no user, password or parameters. Give --clickhouse-user, and set HOTLINE_CLICKHOUSE_PASSWORD.");
        try {
            URI url = new URI(text.strip());
            if (url.getHost() != null
                    && url.getFragment() == null
                    && url.getPort() <= 0xffff
                    && List.of("http", "https").contains(String.valueOf(url.getScheme())))
                return url.getPath().isEmpty() ? url.resolve("/") : url;
        } catch (URISyntaxException _) {
            // Its message would quote the text.
        }
        throw new UsageException("--clickhouse takes URLs such as http://clickhouse:8123 or https://clickhouse:8443.");
    }
}
