package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code record} on the runtimes that it does not turn on itself, and on code that is loaded in unusual ways. */
@Live
class RuntimesTest {
    /** PHP would not compile a file that has just been written. The flag for a jitdump or a perf map follows. */
    static final String PHP =
            "php -d opcache.enable_cli=1 -d opcache.file_update_protection=0 -d opcache.jit=tracing -d opcache.jit_buffer_size=16M -d opcache.jit_debug=";

    static final String BUILD_MEMFD =
            "mkdir syms && gcc -O1 -g -shared -fPIC -Wl,--build-id memfd-library.c -o syms/library.so && gcc memfd-loader.c -o loader";

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder.resolve("work"));
        shop.run("perf --version");
    }

    private Run recordScript(String script) throws Exception {
        return Child.hotline(
                        shop.folder(),
                        "record",
                        "--format",
                        "tsv",
                        "--symbols",
                        shop.folder(),
                        "--",
                        "bash",
                        "-ec",
                        script)
                .finish()
                .succeeded();
    }

    @Test
    void erlangsPlantedLineComesFirst() throws Exception {
        shop.run("erlc planted.erl");

        Run run = recordScript("erl +JPperf true -noshell -s planted main");

        assertThat(run.rows().getFirst())
                .containsAllEntriesOf(Map.of("function", "planted:turn/2", "file", "planted.erl", "line", "7"));
        assertThat(run.err()).doesNotContain("damaged");
    }

    @ParameterizedTest(name = "jit_debug={0}")
    @ValueSource(strings = {"0x20", "0x10"})
    void phpWorkerRunsWhatItsSiblingCompiledAfterTheirMasterLeft(String files) throws Exception {
        shop.run("php --version");

        // The pipe stays open until the last worker has ended.
        Run run = recordScript(PHP + files + " workers.php 200 | cat");

        assertThat(run.rows().getFirst()).containsEntry("function", "churn");
    }

    @Test
    void libraryInAMemfdHasItsLines() throws Exception {
        shop.run(BUILD_MEMFD);

        assertThat(recordScript("./loader syms/library.so 1000").rows().getFirst())
                .containsAllEntriesOf(Map.of("function", "spin", "line", "4", "kind", "native"));
    }

    @Test
    void mapAfterABrokenDumpIsFoundUnderAContainersOwnPidAndRoot() throws Exception {
        shop.run("unshare --mount --pid --fork true || exit 127; gcc -O1 -fno-stack-protector broken-dump.c -o jit");

        Run run = recordScript(
                "unshare --mount --pid --fork bash -ec 'mount -t tmpfs none /tmp; cp jit /tmp; cd /tmp; exec ./jit 3000'");

        assertThat(run.rows().getFirst()).containsEntry("function", "from_the_map");
        assertThat(run.err()).contains("breaks off");
    }

    @Test
    void folderThatCannotBeWrittenToIsMentionedOnlyIfNodeWasSampledWithoutNames() throws Exception {
        assertThat(inReadOnlyFolder("\"$@\" record --no-symbols -- env node -e 'for (let i = 0; i < 1e9; i++);'")
                        .err())
                .contains("Node.js tells of its code", "private-files");
        assertThat(inReadOnlyFolder("\"$@\" record --no-symbols -- bash -c 'for i in {1..99999}; do :; done'")
                        .err())
                .doesNotContainIgnoringCase("node");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node", "node24/bin/node", "node26/bin/node"})
    void nodeInAFolderThatCannotBeWrittenToHasItsLinesAndItsOwnOutput(String program) throws Exception {
        Path node = Run.runtime(program);
        Files.writeString(shop.file("parent.js"), """
                console.log(process.cwd().endsWith("/fixed"), require.main === module, process.argv.slice(2), loaded);
                if (process.argv[2]) require("child_process").fork("parent.js");
                """);
        Files.writeString(shop.file("early.js"), "globalThis.loaded = 'early'");

        Run run = inReadOnlyFolder("\"$@\" record --no-symbols --format tsv -- " + node + " inlining.js 10000");
        assertThat(Run.sums(run.rows(), "self", "function", "line").get(List.of("scramble", "3")))
                .isGreaterThan(100);
        assertThat(inReadOnlyFolder("env TMPDIR=" + shop.folder() + " " + Run.HOME + "/deploy/node/private-files "
                                + node + " --title=shop -r ./early.js parent.js x")
                        .out())
                .isEqualTo("true true [ 'x' ] early\ntrue true [] early\n");
        assertThat(shop.run("stat -c %a hotline-node-*; ls hotline-node-*"))
                .startsWith("700\n")
                .contains(".dump", "v8.log");
    }

    /** The command's {@code "$@"} is Hotline. */
    private Run inReadOnlyFolder(String command) throws Exception {
        shop.run("unshare --mount true || exit 127; node --version; mkdir -p fixed");
        String script =
                "mount -t tmpfs -o size=1m none fixed; cp *.js fixed; mount -o remount,ro fixed; cd fixed; exec "
                        + command;
        List<?> words = Stream.concat(
                        Stream.of("unshare", "--mount", "bash", "-ec", script, "bash"),
                        Child.hotlineCommand("256m").stream())
                .toList();
        return new Child(shop.folder(), words).finish().succeeded();
    }
}
