package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.store.profile.kafka.Backlog;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Native symbols on their way through a real broker. */
@Live
class SymbolsPipelineTest {
    private static EmbeddedBroker broker;

    private final Cluster cluster = new Cluster(broker.bootstrap(), "test-" + UUID.randomUUID(), Map.of());
    private Workshop shop;

    @BeforeAll
    static void startBroker(@TempDir Path data) throws IOException {
        broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, data);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    private Object[] onKafka(Object... arguments) {
        return Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--bootstrap", cluster.bootstrap(), "--topic-prefix", cluster.topicPrefix()))
                .toArray();
    }

    private Run top() throws IOException {
        try (Child _ = Child.hotline(
                shop.folder(), onKafka("resolver", "--store", "store", "--store-size", "64M", "--flush", "200ms"))) {
            await().atMost(Child.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> Backlog.batches(cluster).orElse(1) == 0);
        }
        return Run.of(onKafka("top", "--format", "tsv"));
    }

    @Test
    void freshRecordingOfNodeHasNamesThroughAnalyzeAndKafkaAlike() throws Exception {
        shop.run("cp " + Run.DEMO + "/app.js . && " + Workshop.PERF
                + "-- node --perf-prof --interpreted-frames-native-stack app.js");
        Run analysis = Run.of("analyze", shop.folder(), "--format", "tsv");
        Map<List<String>, Long> byReason = Run.sums(analysis.rows(), "self", "reason");
        assertThat(byReason.get(List.of("")))
                .as(analysis.err())
                .isGreaterThan(99 * byReason.values().stream().mapToLong(n -> n).sum() / 100);
        assertThat(analysis.rows()).map(row -> row.get("function")).contains("node::Start(int, char**)");

        Run.of(onKafka("publish", shop.folder())).succeeded();
        assertThat(top().out()).isEqualTo(analysis.out());
    }

    @Test
    void debugFileFromAReleasePipelineServesAHostThatHasOnlyTheStrippedProgram() throws Exception {
        shop.run(
                "gcc -O2 -g -fuse-ld=lld -rdynamic hot.c -o hot && mkdir -p release/symbols && objcopy --only-keep-debug hot release/symbols/hot.debug && strip hot && "
                        + Workshop.PERF + "-N ./hot 1000");
        Run first = Run.of(onKafka("symbols", "publish", shop.file("hot.c"), shop.file("release/symbols/hot.debug")));
        assertThat(first.status()).isOne();
        assertThat(first.err())
                .contains(
                        "hot.c: this is not an ELF file",
                        "Published " + shop.file("release/symbols/hot.debug"),
                        "hot.debug: its binary was not found, so calls to libraries show as .plt",
                        "1 of 2 files");
        assertThat(Run.of(onKafka(
                                "symbols",
                                "publish",
                                shop.file("release/symbols/hot.debug"),
                                shop.file("release/symbols/hot.debug")))
                        .succeeded()
                        .err()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.startsWith("Skipped "));

        Run.of(onKafka("publish", shop.folder(), "--service", "placed")).succeeded();
        Run.of(onKafka("publish", shop.folder(), "--service", "unplaced", "--no-symbols"))
                .succeeded();
        top();
        for (String service : List.of("placed", "unplaced")) {
            assertThat(Run.of(onKafka("top", "--format", "tsv", "--service", service))
                            .rows()
                            .getFirst())
                    .containsAllEntriesOf(Map.of(
                            "function",
                            "mix",
                            "line",
                            "5",
                            "module",
                            shop.file("hot").toString()));
        }
    }

    /** A stub's first instruction faults when its slot is read, so a recording of page faults is sure to sample it. */
    private void recordStub(String split) throws Exception {
        Files.writeString(shop.file("stub.c"), """
                #include <stdlib.h>
                #include <sys/mman.h>
                #include <sys/syscall.h>
                #include <unistd.h>
                extern char _GLOBAL_OFFSET_TABLE_[];
                int main(void) {
                  syscall(SYS_mprotect, (long) _GLOBAL_OFFSET_TABLE_ & -4096, 4096, PROT_NONE);
                  return rand();
                }
                """);
        shop.run(
                "gcc -O1 -g -Wl,-z,now stub.c -o stub && " + split
                        + " && strip stub && ulimit -c 0 && { perf record -N -o perf.data -e page-faults:u -c 1 ./stub || true; }");
    }

    private static Map<List<String>, Long> selfByFunction(Run run) {
        return Run.sums(run.rows(), "self", "module", "function");
    }

    private void assertStubIsNamedAsByAnalyze(Object... flags) throws IOException {
        Map<List<String>, Long> analysed = selfByFunction(
                Run.of(Stream.concat(Stream.of("analyze", shop.folder(), "--format", "tsv"), Stream.of(flags))
                        .toArray()));
        assertThat(analysed).containsKey(List.of(shop.file("stub").toString(), "rand@plt"));
        assertThat(selfByFunction(top())).isEqualTo(analysed);
    }

    @Test
    void stubsOfAProgramWithNoSymbolsAreNamedThroughKafka() throws Exception {
        recordStub("true");

        Run.of(onKafka("publish", shop.folder())).succeeded();

        assertStubIsNamedAsByAnalyze();
    }

    @Test
    void stubsAreNamedThoughTheDebugFileWasPublishedAlone() throws Exception {
        recordStub("mkdir release && objcopy --only-keep-debug stub release/other.debug");
        Run.of(onKafka("symbols", "publish", shop.file("release/other.debug"))).succeeded();

        Run.of(onKafka("publish", shop.folder(), "--symbols", shop.file("release")))
                .succeeded();

        assertStubIsNamedAsByAnalyze("--symbols", shop.file("release"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"release/stub.debug", "release/other.debug stub", "stub release/other.debug"})
    void debugFileIsPublishedWithTheStubsOfItsBinary(String files) throws Exception {
        recordStub("mkdir release && objcopy --only-keep-debug stub " + files.replaceAll(".*(release\\S+).*", "$1"));
        Object[] command = Stream.concat(
                        Stream.of("symbols", "publish"),
                        Stream.of(files.split(" ")).map(shop::file))
                .toArray();

        assertThat(Run.of(onKafka(command)).succeeded().err())
                .containsOnlyOnce("Published ")
                .doesNotContain("warning");
        Run.of(onKafka("publish", shop.folder())).succeeded();

        assertStubIsNamedAsByAnalyze("--symbols", shop.file("release"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hot", "release/other.debug"})
    void tableOfAnEarlierReleaseIsReplaced(String file) throws Exception {
        shop.run("gcc -g hot.c -o hot && mkdir release && objcopy --only-keep-debug hot release/other.debug");
        NativeTableInfo.Builder earlier = NativeTableInfo.newBuilder()
                .setBuildId(ElfFile.idOf(shop.file("hot")))
                .setQuality(203);
        try (SymbolPublisher publisher = new SymbolPublisher(cluster, _ -> {})) {
            publisher.publish(NativeTable.of(earlier, ByteString.EMPTY));
        }

        assertThat(Run.of(onKafka("symbols", "publish", shop.file(file)))
                        .succeeded()
                        .err())
                .contains("Published ");
    }

    @Test
    void fileWithNoBuildIdIsPublishedOnlyIfItCanRun() throws Exception {
        shop.run("gcc -g -Wl,--build-id=none hot.c -o hot && objcopy --only-keep-debug hot hot.debug");
        assertThat(Run.of(onKafka("symbols", "publish", shop.file("hot"), shop.file("hot.debug")))
                        .err())
                .contains(
                        "hot: it has no build id of its own",
                        "hot.debug: it is a debug file with no build id",
                        "1 of 2 files");
    }
}
