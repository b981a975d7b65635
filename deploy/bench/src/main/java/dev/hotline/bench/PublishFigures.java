package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.store.profile.kafka.Backlog;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What a recording of many short-lived Node.js processes costs `publish` and one resolver together, beside the last release. */
final class PublishFigures {
    private static final int RUNS = 4;

    private PublishFigures() {}

    static void print() throws IOException, InterruptedException {
        try (ScratchFolder data = ScratchFolder.in(Machine.WORKLOADS);
                Server broker = Server.broker(data.path())) {
            double beforeSeconds = cpuSeconds(
                    Machine.WORKLOADS.resolve("before/hotline").toString(),
                    new Cluster(broker.address(), "before", Map.of()));
            double seconds = cpuSeconds(Machine.launcher(), new Cluster(broker.address(), "now", Map.of()));
            Benchmarks.print("Publishing and resolving 100 short-lived Node.js processes: %.1f s", seconds);
            Benchmarks.compare("the last release", "s", beforeSeconds, seconds, "target 1.5");
        }
    }

    /** The mean of the runs after the first, which converts and publishes the symbols. Each is a service of its own. */
    private static double cpuSeconds(String launcher, Cluster cluster) throws IOException, InterruptedException {
        Machine.run(launcher, "--help");
        try (ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
                ResolverProcess resolver =
                        new ResolverProcess(launcher, "-Xmx2g", cluster, store.path(), List.of("--flush", "1s"))) {
            double sumSeconds = 0;
            for (int run = 0; run < RUNS; run++) {
                double startSeconds = resolver.cpuSeconds();
                double publishSeconds = Timed.of(
                                Machine.WORKLOADS,
                                "'%s' publish brief-nodes --bootstrap %s --topic-prefix %s --service run-%d --cache cache-%s"
                                        .formatted(
                                                launcher,
                                                cluster.bootstrap(),
                                                cluster.topicPrefix(),
                                                run,
                                                cluster.topicPrefix()))
                        .cpuSeconds();
                while (Backlog.batches(cluster).orElse(1) > 0) Thread.sleep(100);
                if (run > 0) sumSeconds += publishSeconds + resolver.cpuSeconds() - startSeconds;
            }
            return sumSeconds / (RUNS - 1);
        }
    }
}
