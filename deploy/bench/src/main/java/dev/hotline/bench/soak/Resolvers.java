package dev.hotline.bench.soak;

import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;

/** The resolver processes, which share one store. */
final class Resolvers implements AutoCloseable {
    private final Path log;
    private final List<String> flags;
    private final List<String> arguments;
    private final List<Node> nodes = new ArrayList<>();

    Resolvers(Path folder, Cluster cluster, StoreFiles store, List<String> flags) throws IOException {
        this.flags = flags;
        log = folder.resolve("resolvers.log");
        Path settings = Files.writeString(
                folder.resolve("resolver.properties"), "interceptor.classes=" + TransactionTrap.class.getName());
        arguments = List.of(
                store.folder().toString(),
                "resolver",
                "--bootstrap",
                cluster.bootstrap(),
                "--kafka-config",
                settings.toString(),
                "--store",
                store.folder().toString(),
                "--store-size",
                (StoreFiles.BUDGET_BYTES >> 20) + "M",
                "--threads",
                "3",
                "--flush",
                "1s",
                "--log-format",
                "json");
    }

    int count() {
        return nodes.size();
    }

    void add() throws IOException {
        nodes.add(new Node(log, flags, ResolverNode.class, arguments));
    }

    Node pick(SplittableRandom random) {
        return nodes.get(random.nextInt(nodes.size()));
    }

    /** Returns the one that it has caught there. */
    Node catchAt(ResolverNode.Order order, SplittableRandom random) throws IOException, InterruptedException {
        Node node = pick(random);
        node.ask(order);
        return node;
    }

    void kill(Node node) {
        node.kill();
        nodes.remove(node);
    }

    void stop(Node node) throws IOException, InterruptedException {
        node.stop();
        nodes.remove(node);
    }

    void stopAll() throws IOException, InterruptedException {
        while (!nodes.isEmpty()) stop(nodes.getLast());
    }

    /** One that starts in an outage gives up, and leaves the next try to its supervisor. */
    void awaitStart() throws IOException, InterruptedException {
        for (Node node : nodes) node.ask(ResolverNode.Order.AWAIT_START);
    }

    long heapBytes() throws IOException, InterruptedException {
        long sumBytes = 0;
        for (Node node : nodes) sumBytes += Long.parseLong(node.ask(ResolverNode.Order.MEASURE_HEAP));
        return sumBytes;
    }

    /** Shows that the faults were felt. */
    String describeWarnings() throws IOException {
        List<String> lines = Files.readAllLines(log);
        ToLongFunction<String> count =
                text -> lines.stream().filter(line -> line.contains(text)).count();
        return "Resolvers went on " + count.applyAsLong("this from Kafka")
                + " times after an error from Kafka, counted again " + count.applyAsLong("was damaged")
                + " times after damage, and found the store full " + count.applyAsLong("store is full") + " times.";
    }

    void checkAlive() throws IOException {
        for (Node node : nodes) node.checkAlive();
    }

    @Override
    public void close() {
        nodes.forEach(Node::kill);
    }
}
