package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.profile.kafka.Backlog;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example producers and consumers, run by the very commands in their manual. */
@Live
class ExamplesTest {
    private static final Path EXAMPLES = Run.HOME.resolve("deploy/examples/producer");
    private static final List<String> LINKED_FOLDERS = List.of("deploy", "ingest");

    private static EmbeddedBroker broker;
    private static Cluster cluster;
    private static Workshop checkout;
    private static Child resolver;

    @BeforeAll
    static void startPipeline(@TempDir Path data, @TempDir Path folder) throws IOException {
        checkout = new Workshop(folder);
        for (String name : LINKED_FOLDERS) {
            Files.createSymbolicLink(folder.resolve(name), Run.HOME.resolve(name));
        }
        // The launcher's own file may be missing or stale under plain Maven.
        Files.writeString(
                Files.createDirectories(folder.resolve("target/launcher")).resolve("app.options"),
                "-cp \"" + System.getProperty("java.class.path") + "\"\n");

        broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, data);
        cluster = Cluster.at(broker.bootstrap());
        cluster.ensureTopics();
        resolver = Child.hotline(
                folder, onKafka("resolver", "--store", "store", "--store-size", "64M", "--flush", "200ms"));
    }

    @AfterAll
    static void stopPipeline() throws IOException {
        if (resolver != null) resolver.close();
        if (broker != null) broker.close();
        // JUnit warns of links that lead out of its folder.
        for (String name : LINKED_FOLDERS) Files.deleteIfExists(checkout.file(name));
    }

    @Test
    void javaExampleGivesThePlantedRows() throws Exception {
        produce("Example.java");
        assertPlantedRows("shop-java");
    }

    @Test
    void consumersSumCommittedRowsOnly() throws Exception {
        Run.of(onKafka("publish", Run.DEMO, "--service", "routes", "--no-symbols", "--repeat", "2"))
                .succeeded();
        awaitCounts();
        try (KafkaProducer<byte[], byte[]> producer =
                cluster.newProducer(Map.of(), Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "aborted"))) {
            producer.initTransactions();
            producer.beginTransaction();
            Cluster.await(producer.send(new ProducerRecord<>(
                    cluster.name(Topic.LINES),
                    "{\"service\":\"routes\",\"event\":\"cpu-clock\",\"charged_weight\":9999999999}".getBytes(UTF_8))));
            producer.abortTransaction();
        }
        List<String> expected = Run.of("analyze", Run.DEMO, "--no-symbols", "--format", "tsv").rows().stream()
                .collect(Collectors.toMap(
                        row -> row.get("line").isEmpty()
                                ? Stream.of(row.get("function"), row.get("module"), "unknown")
                                        .filter(name -> !name.isEmpty())
                                        .findFirst()
                                        .orElseThrow()
                                : row.get("file") + ":" + row.get("line"),
                        row -> 2 * Long.parseLong(row.get("charged_weight")),
                        Long::sum))
                .entrySet()
                .stream()
                .filter(line -> line.getValue() > 0)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(10)
                .map(line -> line.getValue() + "\t" + line.getKey())
                .toList();

        for (String example : List.of("hottest.sh", "Hottest.java"))
            assertThat(runAsDocumented("consumers.md", example).lines())
                    .hasSizeGreaterThan(5)
                    .isEqualTo(expected);
    }

    @Test
    void pythonExampleGivesThePlantedRows() throws Exception {
        Run imports = new Child(
                        checkout.folder(),
                        List.of("sh", "-c", "/usr/bin/python3 -c 'import confluent_kafka, google.protobuf'"))
                .finish();
        assumeTrue(imports.status() == 0, "python3-confluent-kafka or python3-protobuf is missing");
        produce("example.py");
        assertPlantedRows("shop-python");
    }

    @Test
    void javaExampleImportsOnlyThePublicPackages() throws IOException {
        assertThat(Files.readAllLines(EXAMPLES.resolve("Example.java")))
                .filteredOn(line -> line.startsWith("import ") && !line.startsWith("import java."))
                .isNotEmpty()
                .allMatch(
                        line -> line.matches("import dev\\.hotline\\.(producer|protocol\\.(code|event))\\.[A-Z]\\w+;"));
    }

    private static void produce(String example) throws IOException, InterruptedException {
        runAsDocumented("producer.md", example);
        awaitCounts();
    }

    private static String runAsDocumented(String page, String example) throws IOException, InterruptedException {
        List<String> blocks = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(Files.readString(Run.HOME.resolve("docs").resolve(page)))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(example))
                .toList();
        assertThat(blocks).singleElement().asString().contains("127.0.0.1:9092");
        return checkout.run("PATH='" + System.getProperty("java.home") + "/bin':$PATH\n"
                + blocks.getFirst().replace("127.0.0.1:9092", broker.bootstrap()));
    }

    private static void awaitCounts() {
        await().atMost(Child.PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .until(() -> Backlog.batches(cluster).orElse(1) == 0);
    }

    private static void assertPlantedRows(String service) {
        List<Map<String, String>> lines = top(service, "line");
        assertThat(cells(
                        lines, "file line column function function_file function_line self charged total total_weight"))
                .containsExactly(
                        "tax.js 2 10 tax tax.js 1 2 2 2 2000000",
                        "cart.js 11 3 price cart.js 10 1 1 1 1000000",
                        "cart.js 21 5 ship cart.js 20 1 1 1 1000000",
                        "cart.js 2 3 checkout cart.js 1 0 0 3 3000000",
                        "cart.js 3 3 checkout cart.js 1 0 0 1 1000000",
                        "cart.js 12 14 price cart.js 10 0 0 2 2000000");
        assertThat(cells(lines, "event unit kind tier function_column"))
                .containsOnly("cpu-clock nanoseconds optimized MyJit 1");
        assertThat(cells(top(service, "stack"), "depth function line inlined total"))
                .containsExactly(
                        "0 tax 2 true 2",
                        "1 price 12 false 2",
                        "2 checkout 2 false 2",
                        "0 price 11 false 1",
                        "1 checkout 2 false 1",
                        "0 ship 21 false 1",
                        "1 checkout 3 false 1");
    }

    private static List<Map<String, String>> top(String service, String view) {
        return Run.of(onKafka("top", "--service", service, "--by", view, "--format", "tsv"))
                .rows();
    }

    private static List<String> cells(List<Map<String, String>> rows, String columns) {
        return rows.stream()
                .map(row -> Stream.of(columns.split(" ")).map(row::get).collect(Collectors.joining(" ")))
                .toList();
    }

    private static Object[] onKafka(Object... arguments) {
        return Stream.concat(Stream.of(arguments), Stream.of("--bootstrap", broker.bootstrap()))
                .toArray();
    }
}
