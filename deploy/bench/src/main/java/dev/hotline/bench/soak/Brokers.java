package dev.hotline.bench.soak;

import static dev.hotline.testkit.Ports.LOOPBACK;

import dev.hotline.testkit.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** A Kafka cluster of real processes on loopback. */
final class Brokers implements AutoCloseable {
    private final Path folder;
    private final Uuid clusterId = Uuid.randomUuid();
    private final List<Integer> ports;
    private final List<Integer> controllerPorts;
    private final List<Node> nodes = new ArrayList<>();

    Brokers(Path folder, int count) throws IOException {
        this.folder = folder;
        List<Integer> free = Ports.free(2 * count);
        ports = free.subList(0, count);
        controllerPorts = free.subList(count, 2 * count);
        for (int number = 0; number < count; number++) nodes.add(start(number));
    }

    private Node start(int number) throws IOException {
        int replicas = Math.min(3, ports.size());
        String voters = IntStream.range(0, ports.size())
                .mapToObj(each -> each + "@" + LOOPBACK + ":" + controllerPorts.get(each))
                .collect(Collectors.joining(","));
        return new Node(
                folder.resolve("broker-" + number + ".log"),
                List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=error"),
                BrokerNode.class,
                List.of(
                        ports.get(number).toString(),
                        folder.resolve("kafka-" + number).toString(),
                        clusterId.toString(),
                        "node.id=" + number,
                        "listeners=PLAINTEXT://" + LOOPBACK + ":" + ports.get(number) + ",CONTROLLER://" + LOOPBACK
                                + ":" + controllerPorts.get(number),
                        "controller.quorum.voters=" + voters,
                        "offsets.topic.replication.factor=" + replicas,
                        "transaction.state.log.replication.factor=" + replicas,
                        "min.insync.replicas=" + (replicas / 2 + 1),
                        "transaction.state.log.min.isr=" + (replicas / 2 + 1),
                        "broker.session.timeout.ms=4000",
                        "broker.heartbeat.interval.ms=500",
                        "log.retention.check.interval.ms=5000",
                        "log.segment.delete.delay.ms=1000"));
    }

    void awaitReady() throws IOException, InterruptedException {
        for (Node node : nodes) node.awaitAnswer();
    }

    String bootstrap() {
        return ports.stream().map(port -> LOOPBACK + ":" + port).collect(Collectors.joining(","));
    }

    int count() {
        return nodes.size();
    }

    void restart(int number, boolean isKilled) throws IOException, InterruptedException {
        if (isKilled) nodes.get(number).kill();
        else nodes.get(number).stop();
        nodes.set(number, start(number));
        nodes.get(number).awaitAnswer();
    }

    void checkAlive() throws IOException {
        for (Node node : nodes) node.checkAlive();
    }

    @Override
    public void close() {
        nodes.forEach(Node::kill);
    }
}
