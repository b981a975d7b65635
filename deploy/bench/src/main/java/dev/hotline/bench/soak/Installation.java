package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.hotline.bench.soak.ServerFault.Blow;
import dev.hotline.bench.soak.ServerFault.Victim;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.testkit.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** An {@code up}, a {@code serve} and an agent on its broker, and the ways to break them. One thread may work on each. */
final class Installation implements AutoCloseable {
    private static final int MAX_DELAY_MILLIS = 1000;

    /** From under a resolver's session to over a gateway's patience with Kafka. */
    private static final int MAX_FREEZE_MILLIS = 12_000;

    /** Enough that some must be in the hot function. */
    private static final int SAMPLES_OF_A_WORKING_AGENT = 50;

    final Path folder;
    final Cluster cluster;
    final AgentRecords agentRecords = new AgentRecords();
    private final Api upApi;
    private final Api serveApi;
    private final SmallDisk upDisk;
    private final SmallDisk serveDisk;
    private final Supervised up;
    private final Supervised serve;
    private final Supervised agent;
    private final @Nullable String whyNoAgent = Workload.whyNot();
    private @Nullable Workload workload;

    Installation(Path folder, Path storeFolder, boolean restartsOften) throws IOException, InterruptedException {
        this.folder = folder;
        List<Integer> ports = Ports.free(3);
        cluster = Cluster.at(Ports.LOOPBACK + ":" + ports.get(0));
        upApi = new Api("up", ports.get(1));
        serveApi = new Api("serve", ports.get(2));
        upDisk = new SmallDisk(folder.resolve("up"));
        serveDisk = new SmallDisk(folder.resolve("serve"));
        up = new Supervised(
                "up",
                folder,
                restartsOften,
                _ -> List.of(
                        "up",
                        "--port=" + ports.get(0),
                        "--http=" + upApi.port(),
                        "--data=" + upDisk.dataFolder(),
                        "--history-memory=256M",
                        "--store=" + storeFolder,
                        "--store-size=64M",
                        "--flush=1s"));
        serve = new Supervised(
                "serve",
                folder,
                restartsOften,
                _ -> List.of(
                        "serve",
                        "--bootstrap=" + cluster.bootstrap(),
                        "--http=" + serveApi.port(),
                        "--data=" + serveDisk.dataFolder(),
                        "--history-memory=256M"));
        agent = new Supervised(
                "agent",
                folder,
                restartsOften,
                run -> List.of(
                        "agent",
                        "--pid=" + requireNonNull(workload).pid(),
                        "--bootstrap=" + cluster.bootstrap(),
                        "--service=" + Workload.SERVICE,
                        "--service-version=" + versionOf(run),
                        "--frequency=499",
                        "--file-budget=4M",
                        "--no-symbols"));
    }

    /** So that each run's samples can be told apart. */
    private static String versionOf(int agentRun) {
        return "run-" + agentRun;
    }

    /** Says which are left out, and why. */
    Set<ServerFault> possibleFaults() {
        Set<ServerFault> faults = EnumSet.allOf(ServerFault.class);
        if (!upDisk.canBeFilled() || !serveDisk.canBeFilled()) {
            Soak.say("No disk is filled, since this user may not mount a tmpfs.");
            faults.removeIf(fault -> fault.blow == Blow.FILL_DISK);
        }
        if (whyNoAgent != null) {
            Soak.say("No agent is run: " + whyNoAgent);
            faults.removeIf(fault -> fault.victim == Victim.AGENT);
        }
        return faults;
    }

    List<Api> servers() {
        return List.of(upApi, serveApi);
    }

    /** Returns once Kafka and its topics are there. */
    void start() throws IOException, InterruptedException {
        up.start();
        serve.start();
        if (whyNoAgent == null) workload = new Workload(folder);
        awaitWork(Victim.UP);
        if (workload != null) agent.start();
    }

    /** Returns once the victim has been started again. */
    void inject(ServerFault fault, SplittableRandom random) throws IOException, InterruptedException {
        awaitWork(fault.victim);
        Thread.sleep(random.nextInt(MAX_DELAY_MILLIS));
        Supervised victim = commandOf(fault.victim);
        victim.checkAlive();
        victim.note(fault.label());
        switch (fault.blow) {
            case KILL -> victim.end(Supervised.SIGKILL, fault.moment);
            case STOP -> victim.end(Supervised.SIGTERM, fault.moment);
            case FREEZE -> victim.freeze(fault.moment, Duration.ofMillis(random.nextInt(1000, MAX_FREEZE_MILLIS)));
            case FILL_DISK ->
                fillUntilEnd(victim, fault.victim == Victim.UP ? upDisk : serveDisk, random.nextBoolean());
        }
        if (fault.blow != Blow.FREEZE) victim.start();
    }

    /** A supervisor does not wait for the disk to be freed, so the next run may meet it too. */
    private static void fillUntilEnd(Supervised server, SmallDisk disk, boolean restartsWhileFull)
            throws IOException, InterruptedException {
        disk.fill();
        Patience.await(disk::fill, server.name() + " to end on a full disk", server.node()::hasEnded);
        if (restartsWhileFull) {
            server.start();
            Patience.await(disk::fill, server.name() + " to end again on a full disk", server.node()::hasEnded);
        }
        disk.free();
    }

    private Supervised commandOf(Victim victim) {
        return switch (victim) {
            case UP -> up;
            case SERVE -> serve;
            case AGENT -> agent;
        };
    }

    /** It must not end by itself meanwhile. */
    void awaitWork(Victim victim) throws IOException, InterruptedException {
        if (victim == Victim.AGENT && workload == null) return;
        Supervised command = commandOf(victim);
        Patience.await(command::checkAlive, command.name() + " to work; see " + command.log(), () -> switch (victim) {
            case UP -> upApi.isReady();
            case SERVE -> serveApi.isReady();
            case AGENT ->
                agentRecords.sampleCountOf(versionOf(agent.runCount())) >= SAMPLES_OF_A_WORKING_AGENT
                        && requireNonNull(workload).hasHoleInDump();
        });
    }

    void stopAgent() throws IOException, InterruptedException {
        if (workload == null) return;
        workload.checkAlive();
        agent.checkAlive();
        agent.end(Supervised.SIGTERM, CommandNode.Moment.ANY);
        Patience.await(() -> {}, "the agents' perfs to end", () -> !agent.hasLeftChildren());
    }

    /** While no fault is under way. */
    void checkServersAlive() throws IOException {
        up.checkAlive();
        serve.checkAlive();
    }

    String describeRuns() {
        return "up ran " + up.runCount() + " times, serve " + serve.runCount() + " and the agent " + agent.runCount()
                + ".";
    }

    @Override
    public void close() throws IOException {
        try (upDisk;
                serveDisk;
                up;
                serve;
                agent) {
            if (workload != null) workload.close();
        }
    }
}
