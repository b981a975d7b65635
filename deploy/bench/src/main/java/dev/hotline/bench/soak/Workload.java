package dev.hotline.bench.soak;

import dev.hotline.host.linux.Programs;
import dev.hotline.host.perf.Sampler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A Node.js with Hotline's preload, for an agent to follow. */
final class Workload implements AutoCloseable {
    static final String SERVICE = "node";

    /** It is compiled only at the start, so its code is in the part of the dump that an agent gives back. */
    static final String HOT_FUNCTION = "scramble";

    private final Node node;

    Workload(Path folder) throws IOException, InterruptedException {
        node = new Node(
                folder.resolve("workload.log"),
                new ProcessBuilder(
                                "node",
                                "--perf-prof",
                                "--interpreted-frames-native-stack",
                                "--require",
                                Soak.HOME.resolve("deploy/node/log-code.cjs").toString(),
                                Soak.HOME
                                        .resolve("deploy/bench/workloads/churn.js")
                                        .toString())
                        .directory(Files.createDirectories(folder.resolve("workload"))
                                .toFile()));
        node.awaitAnswer();
    }

    /** Null if an agent could follow one here. */
    static @Nullable String whyNot() {
        if (Programs.find("node", System.getenv()).isEmpty()) return "Node.js is not on the PATH.";
        try {
            Sampler.Events.permitted(1, /* samplesCpu= */ true, /* samplesWaits= */ false);
            return null;
        } catch (IOException e) {
            return e.getMessage();
        }
    }

    long pid() {
        return node.handle().pid();
    }

    boolean hasHoleInDump() throws IOException, InterruptedException {
        node.tell("");
        return Boolean.parseBoolean(node.awaitAnswer());
    }

    void checkAlive() throws IOException {
        node.checkAlive();
    }

    @Override
    public void close() {
        node.kill();
    }
}
