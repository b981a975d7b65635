package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A real resolver, which is watched by its metrics. */
final class ResolverProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    final Server server;

    ResolverProcess(String launcher, String heap, Cluster cluster, Path store, List<String> options)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(
                launcher,
                "resolver",
                "--bootstrap",
                cluster.bootstrap(),
                "--topic-prefix",
                cluster.topicPrefix(),
                "--http",
                "0",
                "--store",
                store.toString()));
        command.addAll(options);
        server = new Server(heap, "http://\\S+/metrics", command);
    }

    /** Returns all the CPU seconds that it has taken by then. */
    double awaitCommitted(long sampleCount) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (metric("hotline_samples_total") != sampleCount) {
            if (Instant.now().isAfter(deadline))
                throw new IOException("the resolver never counted exactly " + sampleCount + " samples");
            Thread.sleep(250);
        }
        double seconds = cpuSeconds();
        if (metric("hotline_unresolved_samples_total{reason=\"code lost\"}") != 0)
            throw new IOException("code was lost");
        return seconds;
    }

    double cpuSeconds() {
        return Machine.cpuSecondsOf(server.process());
    }

    /** -1 if there is none of that name. */
    long metric(String name) throws IOException {
        try (InputStream in = URI.create(server.address()).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(name + " "))
                    .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
                    .findFirst()
                    .orElse(-1);
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
