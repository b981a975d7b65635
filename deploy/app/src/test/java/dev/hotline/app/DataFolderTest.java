package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.CodedOutputStream;
import dev.hotline.app.cli.Version;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator's slips with --data, against real processes. */
@Live
class DataFolderTest {
    private static final String UP =
            "up --port 0 --http 0 --store store --store-size 64M --history-memory 256M --flush 100ms --data data";

    @TempDir
    Path folder;

    /** The prefix is a command that runs its arguments. */
    private Child start(List<String> prefix, String arguments) throws IOException {
        return new Child(
                folder,
                Stream.of(prefix, Child.hotlineCommand("512m"), List.of(arguments.split(" ")))
                        .flatMap(List::stream)
                        .toList());
    }

    private static List<String> after(String script) {
        return List.of("sh", "-c", script + " && exec \"$@\"", "sh");
    }

    private String modeOf(String name) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name)));
    }

    private Run shell(String script) throws IOException, InterruptedException {
        return new Child(folder, List.of("sh", "-c", script)).finish();
    }

    private static long sampleCount() {
        return Run.of("analyze", Run.DEMO, "--no-symbols", "--format", "tsv").rows().stream()
                .mapToLong(row -> Long.parseLong(row.get("self")))
                .sum();
    }

    private static void publishTo(Child up) throws IOException {
        Run.of("publish", Run.DEMO, "--no-symbols", "--bootstrap", bootstrapOf(up))
                .succeeded();
    }

    private static String bootstrapOf(Child up) throws IOException {
        return up.awaitMessage("(?<=ready at )127.0.0.1:\\d+");
    }

    @Test
    void folderIsForOneProcessAndOneUser() throws Exception {
        try (Child up = start(after("umask 0"), UP)) {
            Api api = Api.of(up);
            publishTo(up);
            api.awaitSamples("routes", sampleCount());

            for (String second :
                    List.of(UP, "broker --port 0 --data data/kafka", "serve --bootstrap 127.0.0.1:1 --data data")) {
                Run refused = start(List.of(), second).finish();
                assertThat(refused.status()).isEqualTo(1);
                assertThat(refused.err()).contains("another process uses this folder");
            }
            assertThat(Run.of("broker", "--data", folder.resolve("data")).err()).contains("not a broker's");
            assertThat(shell("find data -perm /077").out()).isEmpty();
            up.stop().succeeded();
        }

        shell("chmod -R go+rX data && rm data/hotline.lock data/kafka/hotline.lock && touch data/notes")
                .succeeded();
        try (Child up = start(after("umask 0"), UP)) {
            Api api = Api.of(up);
            publishTo(up);
            api.awaitSamples("routes", 2 * sampleCount());

            assertThat(modeOf("data")).isEqualTo("rwxr-xr-x");
            assertThat(shell("find data -mindepth 1 -maxdepth 1 -perm /077 ! -name notes")
                            .out())
                    .isEmpty();
        }
    }

    @Test
    void folderOfAnEarlierReleaseIsClosedToOthersAndRefusedWhileThatRuns() throws Exception {
        shell("mkdir -m 755 data").succeeded();
        String serve = "serve --bootstrap 127.0.0.1:1 --http 0 --data data";
        try (Child first = start(List.of(), serve)) {
            first.awaitMessage("The page is at");
            assertThat(modeOf("data")).isEqualTo("rwx------");
            Files.delete(folder.resolve("data/hotline.lock"));

            assertThat(start(List.of(), UP).finish().err()).contains("another process uses this folder");
            assertThat(folder.resolve("data")).isDirectoryNotContaining("glob:**/{kafka,hotline.lock}");
        }
    }

    @Test
    void upSaysThatItsDiskIsFullAndGoesOnOnceThereIsRoom() throws Exception {
        assumeTrue(shell("unshare -m mount -t tmpfs tmpfs .").status() == 0, "this user cannot mount a tmpfs");
        String mount = "mkdir data && mount -t tmpfs -o size=64m tmpfs data && echo mounted >&2 && exec sleep 600";
        // The mount goes with this process.
        try (Child disk = new Child(folder, List.of("unshare", "-m", "sh", "-c", mount))) {
            disk.awaitMessage("mounted");
            List<String> onDisk = List.of("nsenter", "-m", "-w", "-t", Long.toString(disk.pid()));
            Path filler = Path.of("/proc/" + disk.pid() + "/cwd/data/filler");

            fill(filler);
            assertEndedForItsDisk(start(onDisk, UP).finish());
            Files.delete(filler);

            try (Child up = start(onDisk, UP)) {
                Api api = Api.of(up);
                publishTo(up);
                api.awaitSamples("routes", sampleCount());
                fill(filler);
                try (Child _ = Child.hotline(
                        folder,
                        "publish",
                        Run.DEMO,
                        "--no-symbols",
                        "--service",
                        "more",
                        "--bootstrap",
                        bootstrapOf(up))) {
                    assertEndedForItsDisk(up.finish());
                }
            }
            Files.delete(filler);

            try (Child up = start(onDisk, UP)) {
                Api.of(up).awaitSamples("routes", sampleCount());
            }
        }
    }

    private static void fill(Path file) {
        assertThatThrownBy(() -> {
                    try (OutputStream out = Files.newOutputStream(file)) {
                        for (int page = 0; page < 1 << 15; page++) out.write(new byte[4096]);
                    }
                })
                .hasMessageContaining("No space left");
    }

    private static void assertEndedForItsDisk(Run up) {
        assertThat(up.status()).as(up.err()).isEqualTo(1);
        assertThat(up.err()).contains("error: the disk of data is full").doesNotContain("a fault in Hotline");
    }

    @Test
    void shorterRetentionSaysWhatItWillDropWhileThatCanBeTakenBack() throws Exception {
        Instant start = Instant.now().minus(Duration.ofHours(5));
        Path profile = folder.resolve("old.pprof");
        Run.into(profile, "analyze", Run.DEMO, "--no-symbols", "--format", "pprof");
        // A later time_nanos, field 9, replaces the first.
        try (OutputStream out = Files.newOutputStream(folder.resolve("old"));
                InputStream in = new GZIPInputStream(Files.newInputStream(profile))) {
            in.transferTo(out);
            CodedOutputStream fields = CodedOutputStream.newInstance(out);
            fields.writeInt64(9, start.toEpochMilli() * 1_000_000);
            fields.flush();
        }
        try (Child up = start(List.of(), UP)) {
            Api api = Api.of(up);
            Run.of("publish", folder.resolve("old"), "--service", "old", "--keep-time", "--bootstrap", bootstrapOf(up))
                    .succeeded();
            api.awaitSamples("old", sampleCount());
            up.stop().succeeded();
        }
        String serve = "serve --bootstrap 127.0.0.1:1 --http 0 --data data";

        try (Child slip = start(List.of(), serve + " --retention 3m")) {
            slip.awaitMessage("--retention drops . hours? of counts, from .* That starts in 60 s");
        }
        try (Child slip = start(List.of(), serve + " --minute-retention 1h")) {
            slip.awaitMessage("--minute-retention leaves only hourly sums of . hours? of counts");
            Api.of(slip).awaitSamples("old", sampleCount());
        }
    }

    @Test
    void otherUsersMaySendToTheBrokerButNotReadFromIt() throws Exception {
        String asNobody = "setpriv --reuid 65534 --regid 65534 --clear-groups ";
        assumeTrue(shell(asNobody + "kcat -V").status() == 0, "this user cannot run kcat as another");
        try (Child broker = start(List.of(), "broker --port 0 --data data")) {
            String bootstrap = broker.awaitMessage("127\\.0\\.0\\.1:\\d+");
            Cluster.at(bootstrap).ensureTopics();
            String kcat = "kcat -b " + bootstrap + " -t hotline.lines -p 0 ";

            shell("echo private | " + asNobody + kcat + "-P").succeeded();

            assertThat(shell(kcat + "-C -c 1").out()).isEqualTo("private\n");
            assertThat(shell(asNobody + kcat + "-C -c 1 2>&1").out())
                    .contains("authorization failed")
                    .doesNotContain("private");
        }
    }

    @Test
    void otherUsersMayPostAndWatchButNotRead() throws Exception {
        String asNobody = "setpriv --reuid 65534 --regid 65534 --clear-groups ";
        assumeTrue(shell(asNobody + "curl --version").status() == 0, "this user cannot run curl as another");
        String serve = "serve --bootstrap 127.0.0.1:1 --http 0 --data data";
        String curl = "curl -q -s --noproxy '*' -w ' status %{http_code}' ";
        try (Child server = start(List.of("env", "SUDO_UID=4321"), serve)) {
            String url = server.awaitMessage("http://[\\d.:]+/");
            for (String route :
                    List.of("", "main.js", "api/services", "api/export?service=a", "metrics/../api/services")) {
                assertThat(shell(asNobody + curl + "--path-as-is " + url + route)
                                .out())
                        .contains("HOTLINE_HTTP_TOKEN", "--http-no-token")
                        .endsWith("403");
            }
            assertThat(shell(asNobody + curl + url + "metrics").out())
                    .contains("hotline_build_info{version=\"" + Version.text() + "\"} 1")
                    .endsWith("200");
            assertThat(shell(asNobody + curl + url + "healthz").out()).endsWith("200");
            assertThat(shell(asNobody + curl + "-d 'a 1' " + url + "api/ingest?typo=1")
                            .out())
                    .endsWith("400");
            assertThat(shell(asNobody.replace("65534", "4321") + curl + url + "api/services")
                            .out())
                    .endsWith("200");
        }
        try (Child server = start(List.of(), serve + " --http-no-token")) {
            assertThat(shell(asNobody + curl + server.awaitMessage("http://[\\d.:]+/") + "api/services")
                            .out())
                    .endsWith("200");
        }
    }
}
