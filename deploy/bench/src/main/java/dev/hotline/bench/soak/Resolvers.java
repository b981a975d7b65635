package dev.hotline.bench.soak;

import dev.hotline.protocol.kafka.Cluster;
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
        node.order(order.name());
        node.awaitAnswer();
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

    long heapBytes() throws IOException, InterruptedException {
        long sumBytes = 0;
        for (Node node : nodes) {
            node.order(ResolverNode.Order.MEASURE_HEAP.name());
            sumBytes += Long.parseLong(node.awaitAnswer());
        }
        return sumBytes;
    }

    /** Shows that the faults were felt. */
    String describeWarnings() throws IOException {
        List<String> lines = Files.readAllLines(log);
        ToLongFunction<String> count =
                text -> lines.stream().filter(line -> line.contains(text)).count();
        return "Resolvers counted again " + count.applyAsLong("this from Kafka")
                + " times after an error from Kafka and " + count.applyAsLong("was damaged")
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
