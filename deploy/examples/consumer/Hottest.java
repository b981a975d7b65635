import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Prints a service's ten heaviest lines, from all that hotline.lines holds. Arguments: HOST:PORT SERVICE EVENT. */
public class Hottest {
    private static final String TOPIC = "hotline.lines";

    public static void main(String[] arguments) throws IOException {
        // The default isolation level would count the rows of aborted transactions too.
        Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0], "isolation.level", "read_committed");
        Map<String, Long> charged = new HashMap<>();
        ObjectMapper json = new ObjectMapper();
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(TOPIC).stream()
                    .map(info -> new TopicPartition(TOPIC, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
                    JsonNode row = json.readTree(record.value());
                    if (row.get("service").asText().equals(arguments[1])
                            && row.get("event").asText().equals(arguments[2])) {
                        charged.merge(nameOf(row), row.get("charged_weight").asLong(), Long::sum);
                    }
                }
            }
        }
        charged.entrySet().stream()
                .filter(line -> line.getValue() > 0)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(10)
                .forEach(line -> System.out.println(line.getValue() + "\t" + line.getKey()));
    }

    /** Its line, or else its function, or else its binary. */
    private static String nameOf(JsonNode row) {
        if (row.has("file") && row.has("line")) return row.get("file").asText() + ":" + row.get("line");
        return row.path(row.has("function") ? "function" : "module").asText("unknown");
    }
}
