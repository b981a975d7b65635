package dev.hotline.bench.soak;

import dev.hotline.broker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** One node of the harness's Kafka. Its arguments are its port, its folder, the cluster's id, and settings as NAME=VALUE. */
final class BrokerNode {
    private BrokerNode() {}

    public static void main(String[] arguments) throws IOException {
        Node.obey(_ -> {});
        Map<String, String> settings = Stream.of(arguments)
                .skip(3)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
        EmbeddedBroker broker = EmbeddedBroker.start(
                Integer.parseInt(arguments[0]), Path.of(arguments[1]), Uuid.fromString(arguments[2]), settings);
        Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
        System.out.println("ready");
    }
}
