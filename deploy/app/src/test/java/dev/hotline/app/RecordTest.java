package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher's {@code record}, on real runtimes. */
@Live
class RecordTest {
    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder.resolve("work"));
        shop.run("perf --version && node --version");
    }

    private Child start(Object... arguments) throws IOException {
        return new Child(
                shop.folder(),
                Stream.concat(
                                Stream.of("env", "HOTLINE_JAVA_OPTS=-Xmx512m", Run.HOME.resolve("hotline"), "record"),
                                Stream.of(arguments))
                        .toList());
    }

    /** It also checks that no file is left. */
    private Run record(Object... arguments) throws Exception {
        String before = listing();
        Run run = start(arguments).finish();
        assertThat(listing()).isEqualTo(before);
        return run;
    }

    private String listing() throws Exception {
        return shop.run("find . ! -name 'out[0-9]*' ! -name 'err[0-9]*' | sort");
    }

    private static String describe(Map<String, String> row) {
        return row.get("function") + " " + Path.of(row.get("file")).getFileName() + ":" + row.get("line");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node", "node24/bin/node", "node26/bin/node"})
    void lineThatWasInlinedFromAnotherFileComesFirst(String node) throws Exception {
        List<Map<String, String>> frames = record(
                        "--format", "tsv", "--by", "stack", "--", Run.runtime(node), "inlining.js", 10_000)
                .rows();
        assertThat(describe(frames.getFirst())).isEqualTo("scramble scramble.js:3");
        assertThat(frames.getFirst()).containsEntry("inferred", "false");
        int inlined = IntStream.range(0, frames.size())
                .filter(at -> frames.get(at).get("inlined").equals("true"))
                .findFirst()
                .orElseThrow();
        assertThat(frames.subList(inlined, inlined + 2))
                .map(RecordTest::describe)
                .containsExactly("scramble scramble.js:3", "spin inlining.js:7");
    }

    @Test
    void lineThatIsSlowOnlyThroughABuiltinComesFirstByItsChargedCount() throws Exception {
        Files.writeString(shop.file("app.js"), """
                const text = JSON.stringify(Array.from({ length: 20 }, (_, id) => ({ id })));
                function count() {
                  return JSON.parse(text).length;
                }
                for (let i = 0; i < 500000; i++) count();
                """);
        Map<String, String> first =
                record("--format", "tsv", "node", "app.js").rows().getFirst();
        assertThat(describe(first)).isEqualTo("count app.js:3");
        assertThat(Long.parseLong(first.get("charged"))).isGreaterThan(10 * Long.parseLong(first.get("self")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--maglev-loop-peeling", "--no-maglev-loop-peeling"})
    void bodyOfALoopInMaglevsCodeIsNeverChargedToItsKeyword(String peeling) throws Exception {
        Files.writeString(shop.file("app.js"), """
                const text = JSON.stringify(Array.from({ length: 20 }, (_, id) => ({ id })));
                function loops(list, turns) {
                  for (const item of list)
                    JSON.parse(text);
                  for (const key in list)
                    JSON.parse(text);
                  while (turns-- > 20)
                    JSON.parse(text);
                  do
                    JSON.parse(text);
                  while (turns-- > 0);
                }
                for (let i = 0; i < 5000; i++) loops(Array(20).fill(0), 40);
                """);
        Map<List<String>, Long> charged = Run.sums(
                record("--format", "tsv", "--", Run.runtime("node26/bin/node"), "--no-turbofan", peeling, "app.js")
                        .rows(),
                "charged",
                "function",
                "tier",
                "line");
        long inBodies = chargedInMaglev(charged, "4", "6", "8", "10");
        long atKeywords = chargedInMaglev(charged, "3", "5", "7", "9");
        long withNoLine = chargedInMaglev(charged, "");
        assertThat(atKeywords).isLessThan((inBodies + withNoLine) / 10);
        if (peeling.startsWith("--no")) assertThat(withNoLine).isLessThan(inBodies / 10);
    }

    private static long chargedInMaglev(Map<List<String>, Long> charged, String... lines) {
        return Stream.of(lines)
                .mapToLong(line -> charged.getOrDefault(List.of("loops", "Maglev", line), 0L))
                .sum();
    }

    @Test
    void childrenAndSuccessiveWorkersEachHaveTheirLogEvenIfTheyAreKilled() throws Exception {
        Files.writeString(shop.file("app.js"), """
                const { Worker } = require('node:worker_threads');
                const run = () => new Promise(ended => new Worker(`${__dirname}/inlining.js`, { argv: [700] }).on('exit', ended));
                require('node:fs').mkdirSync('sub'); process.chdir('sub');
                run().then(run).then(run).then(run).then(() => (process.chdir('..'), require('node:fs').rmdirSync('sub'))).then(() => require('node:child_process').spawnSync(
                  'node', ['-e', 'require("./inlining.js"); process.on("beforeExit", () => process.kill(process.pid, "SIGKILL"))', 'x', '1500']));
                """);
        Path capture = shop.file("../capture");
        Run run = record("--format", "json", "--output", capture, "node", "app.js")
                .succeeded();
        assertThat(run.out()).contains("\"inferred\":0,\"unconfirmed\":0");
        assertThat(run.err()).isEmpty();
        assertThat(shop.run("ls ../capture/*.log | wc -l").strip()).isEqualTo("6");

        Map<List<String>, Long> all =
                Run.sums(Run.of("analyze", capture, "--format", "tsv").rows(), "self", "function");
        Map<List<String>, Long> child = Run.sums(
                Run.of("analyze", capture, "--format", "tsv", "--thread", "main")
                        .rows(),
                "self",
                "function");
        assertThat(child.get(List.of("scramble")))
                .isBetween(all.get(List.of("scramble")) / 10, all.get(List.of("scramble")) * 2 / 3);
    }

    @Test
    void nativeProgramsCaptureIsReadWhereNothingOfItIs() throws Exception {
        shop.run("gcc -O2 -g -fuse-ld=lld hot.c -o hot");
        Run run = record("--format", "tsv", "--output", "../capture", "--", "./hot", "1000");
        assertThat(describe(run.rows().getFirst())).isEqualTo("mix hot.c:5");
        shop.run("rm hot && mv ../capture ../moved");
        assertThat(Run.of("analyze", shop.file("../moved"), "--format", "tsv").out())
                .isEqualTo(run.out());
    }

    @Test
    void vdsoHasItsNames() throws Exception {
        shop.run(
                "echo 'long time(long *); int main() { for (int i = 0; i < 1e8; i++) time(0); }' | gcc -O1 -xc - -o clock");

        assertThat(record("--format", "tsv", "./clock").rows())
                .anyMatch(row -> row.get("module").equals("[vdso]")
                        && row.get("function").endsWith("time"));
    }

    @Test
    void commandKeepsItsInputOutputEnvironmentAndStatus() throws Exception {
        String out = shop.run("unset LC_ALL; echo in | ODD=$'\\xe9' " + Run.HOME
                + "/hotline record --format tsv sh -c 'cat; printf $ODD | od -An -tx1; echo \"$1 ${LC_ALL-unset}\" >&2; exit 7' sh --help"
                + " 2> err || echo \"status $?\"");
        assertThat(out).startsWith("in\n e9\nevent\t").endsWith("status 7\n");
        assertThat(shop.file("err")).content().startsWith("--help unset\n");
    }

    @Test
    void signalReachesTheCommandWhichEndsInItsOwnWay() throws Exception {
        try (Child recording = start(
                "node",
                "-e",
                "process.on('SIGTERM', () => setTimeout(() => process.exit(9), 300)); console.error('ready'); setInterval(() => {}, 1000)")) {
            recording.awaitMessage("ready");
            Run run = recording.stop();
            assertThat(run.status()).isEqualTo(9);
            assertThat(run.out()).contains("samples of node");
        }
    }

    @Test
    void nothingRunsIfTheProgramIsMissingOrPerfEventsAreRefused() throws Exception {
        assertThat(record("no-such-program").status()).isEqualTo(127);
        shop.run("gcc refusing.c -o refusing");
        String attempt = Child.hotlineInShell("256m") + " record touch ran 2>&1 || true";

        assertThat(shop.run("./refusing 1 " + attempt)).contains("does not permit", "--cap-add PERFMON");
        assertThat(shop.run("./refusing 38 " + attempt)).contains("no perf events", "--sampler async-profiler");
        assertThat(shop.file("ran")).doesNotExist();
    }

    @Test
    void nodeThatCannotWriteItsLogDoesNotPrintItsCodeAndSource() throws Exception {
        record("sh", "-c", "cd /proc && node -e 'console.log(42)' > $0", shop.file("../said"))
                .succeeded();
        assertThat(shop.file("../said")).content().contains("42\n").doesNotContain("code-creation", "script-source");
    }
}
