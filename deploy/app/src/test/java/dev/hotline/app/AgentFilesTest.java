package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the agent does to the host, and what it leaves for the next one when it is killed. */
@Live
class AgentFilesTest {
    private static final String NODE = "NODE_OPTIONS='--perf-prof --interpreted-frames-native-stack --require "
            + Run.HOME + "/deploy/node/log-code.cjs' ";

    private static Workshop shop;
    private static EmbeddedBroker broker;
    private static Child resolver;

    private final Deque<Child> children = new ArrayDeque<>();

    @BeforeAll
    static void open(@TempDir Path folder) throws Exception {
        shop = Jdks.withPrograms(folder.resolve("work"));
        shop.run("node --version && mkfifo go && gcc -O1 -g -fno-omit-frame-pointer forks.c -o forks");
        broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder.resolve("kafka"));
        resolver = start("resolver --store ../store --store-size 256M --flush 200ms");
    }

    @AfterEach
    void endChildren() {
        while (!children.isEmpty()) children.pop().kill();
    }

    @AfterAll
    static void close() throws Exception {
        if (resolver != null) resolver.kill();
        if (broker != null) broker.close();
    }

    private static Child start(String arguments) throws IOException {
        return Child.hotline(
                shop.folder(), (Object[]) (arguments + " --bootstrap " + broker.bootstrap()).split(" ", 0));
    }

    private Child agent(String arguments) throws IOException {
        children.push(start("agent " + arguments));
        children.element().awaitMessage("Profiling at");
        return children.element();
    }

    private Child shell(String script) throws IOException {
        children.push(new Child(shop.folder(), List.of("bash", "-ec", "umask 0; " + script)));
        return children.element();
    }

    private static Run top(String service, String view, String format) {
        return Run.of("top", "--bootstrap", broker.bootstrap(), "--service", service, "--by", view, "--format", format);
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Child.PATIENCE).pollInterval(Duration.ofSeconds(1)).untilAsserted(check);
    }

    private static void awaitHottest(String service, String function, String line) {
        eventually(() -> assertThat(top(service, "line", "tsv").rows())
                .first(InstanceOfAssertFactories.MAP)
                .containsAllEntriesOf(Map.of("function", function, "line", line, "inferred", "false")));
    }

    private static long diskBytesOf(String file) throws Exception {
        return Long.parseLong(shop.run("du -B1 " + file + " | cut -f1").strip());
    }

    private static String filesOf(Child process) throws Exception {
        return shop.run("find . -maxdepth 1 -name '*-" + process.pid() + "[-.]*' -printf '%f %m\\n' | sort");
    }

    private static String openFilesOf(Child process) throws Exception {
        return shop.run("ls -l /proc/" + process.pid() + "/fd || true");
    }

    @Test
    void nodesCodeOutlastsAKilledAgentAndCodeCompiledLaterStillHasItsInlinedLines() throws Exception {
        Files.writeString(shop.file("later.js"), """
                const { scramble } = require('./scramble.js');
                function early(state) {
                  for (let turn = 1; turn < 20000; turn++) state = (state * 31 + turn) % 1000003;
                  return state;
                }
                function late(state) {
                  for (let turn = 1; turn < 20000; turn++) state = scramble(state, turn);
                  return state;
                }
                for (let i = 0; i < 3000; i++) early(scramble(i, 1));
                for (let i = 0; i < 5000; i++) new Function(`return ${i} /* secret source */`)();
                let work = early;
                process.on('SIGUSR2', () => (work = late));
                console.error('warm');
                setInterval(() => { for (let i = 0; i < 10; i++) work(i); }, 5);
                """);
        Child node = shell(NODE + "exec node later.js");
        node.awaitMessage("warm");
        String dump = "jit-" + node.pid() + ".dump";
        Child first = agent("--frequency 199 --file-budget 4M --pid " + node.pid());
        eventually(() -> assertThat(diskBytesOf(dump)).isLessThan(4 << 20));
        first.kill();
        assertThat(filesOf(node)).contains("-v8.log 1600", dump + " 1600", dump + ".kept 600");
        assertThat(shop.run("zcat " + dump + ".kept | strings"))
                .contains("early")
                .doesNotContain("secret source");

        Child second = agent("--frequency 199 --service second --pid " + node.pid());
        awaitHottest("second", "early", "3");
        shop.run("kill -USR2 " + node.pid());
        awaitHottest("second", "scramble", "3");

        assertThat(top("second", "line", "json").out()).contains("\"unconfirmed\":0");
        node.kill();
        assertThat(second.finish().succeeded().err()).doesNotContain("warning");
        assertThat(filesOf(node)).isEmpty();
    }

    @Test
    void hotSpotsCodeOutlastsAKilledAgent() throws Exception {
        Files.writeString(shop.file("Grown.java"), """
                public class Grown {
                    public static void main(String[] arguments) {
                        shop.Hot.main(new String[] {"1000"});
                        var dump = new java.io.File("jvm-" + ProcessHandle.current().pid() + ".dump");
                        while (dump.length() < 5 << 20)
                            javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, "-d", "again", "Churn.java");
                        System.err.println("grown");
                        shop.Hot.main(new String[] {"300000"});
                    }
                }
                """);
        Child jvm = shell("exec " + Jdks.java(25)
                + " -XX:+PreserveFramePointer -XX:Tier3InvocationThreshold=5 -XX:Tier0InvokeNotifyFreqLog=2 -agentpath:"
                + Jdks.AGENTS + "/libhotline.so=. Grown.java");
        String dump = "jvm-" + jvm.pid() + ".dump";
        jvm.awaitMessage("grown");
        Child first = agent("--frequency 199 --file-budget 4M --pid " + jvm.pid());
        eventually(() -> assertThat(diskBytesOf(dump)).isLessThan(4 << 20));
        first.kill();

        Child second = agent("--frequency 199 --service jvm --pid " + jvm.pid());
        awaitHottest("jvm", "shop.Mixer.mix", "22");

        assertThat(filesOf(jvm)).contains(dump + " 600", dump + ".kept 600");
        jvm.kill();
        second.finish().succeeded();
        assertThat(filesOf(jvm)).isEmpty();
    }

    @Test
    void filesThatTheUserAskedForAreNeitherShrunkNorDeleted() throws Exception {
        Child map = shell("HOTLINE_SERVICE=map exec node --perf-basic-prof inlining.js Infinity");
        Child dump = shell("HOTLINE_SERVICE=dump exec node --perf-prof --log-code inlining.js Infinity");
        Child log = shell("HOTLINE_SERVICE=log " + NODE + "exec node --log-code inlining.js Infinity");
        Child agent = agent("--frequency 199 --file-budget 4M --pid " + map.pid() + "," + dump.pid() + "," + log.pid());
        for (String service : List.of("map", "dump", "log"))
            eventually(() -> assertThat(top(service, "function", "tsv").out()).contains("spin"));
        List.of(map, dump, log).forEach(Child::kill);
        agent.finish().succeeded();

        assertThat(Files.deleteIfExists(Path.of("/tmp/perf-" + map.pid() + ".map")))
                .isTrue();
        assertThat(filesOf(dump)).matches("isolate-\\S+ 666\njit-\\d+\\.dump 666\n");
        assertThat(filesOf(log)).matches("isolate-\\S+ 600\n");
        for (String file : (filesOf(dump) + filesOf(log)).split(" \\d+\n", 0))
            assertThat(diskBytesOf(file)).isGreaterThanOrEqualTo(Files.size(shop.file(file)));
    }

    @Test
    void asyncProfilerWritesNoSecretAndEndsWithItsKilledAgent() throws Exception {
        Child jvm = shell("exec " + Jdks.java(25)
                + " -Ddb.password=swordfish -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints shop.Hot 600000");
        String folder = "/tmp/hotline-" + jvm.pid() + "-";
        Child agent = agent("--frequency 99 --sampler async-profiler --event cpu,deoptimization --service leased --pid "
                + jvm.pid());
        eventually(() -> assertThat(top("leased", "line", "tsv").rows())
                .anyMatch(row -> row.get("file").equals("shop/Hot.java")
                        && row.get("line").equals("22")
                        && row.get("inferred").equals("false")));
        assertThat(shop.run("stat -c %a " + folder + "*/* | sort -u || true")).isEqualTo("700\n");
        assertThat(shop.run("grep -ls swordfish $(find /proc/" + jvm.pid() + "/fd -lname '*.jfr*') /dev/null || true"))
                .isEmpty();

        agent.kill();

        eventually(() -> assertThat(openFilesOf(jvm)).doesNotContain(folder));
        eventually(() -> assertThat(shop.run("ls -d " + folder + "* || true")).isEmpty());
        assertThat(jvm.isAlive()).isTrue();
        assertThat(jvm.outSoFar()).isEmpty();
    }

    @Test
    void parentThatForksOnOneProcessorKeepsItsSamples() throws Exception {
        Child parent =
                shell("exec taskset -c $(grep -oP 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status) ./forks parent");
        parent.awaitMessage("ready");
        agent("--service parent --pid " + parent.pid());
        shop.run(": > go");

        // Two seconds of its own make 38, and it had next to none.
        eventually(() -> assertThat(
                        Run.sums(top("parent", "line", "tsv").rows(), "self").getOrDefault(List.of(), 0L))
                .isGreaterThan(25));
    }

    @Test
    void briefWorkersOfAMasterThatIsNeverSampledHaveItsNameAndItsCode() throws Exception {
        Child master = shell("exec ./forks master");
        master.awaitMessage("ready");
        agent("--frequency 99 --pid " + master.pid());
        shop.run(": > go");

        eventually(() -> assertThat(top("forks", "function", "tsv").rows())
                .first(InstanceOfAssertFactories.MAP)
                .containsEntry("function", "work"));
        assertThat(top("unknown", "function", "tsv").rows()).isEmpty();
    }

    @Test
    void workersKeepTheirNameAndCodeThoughTheirMasterEndsBeforeTheAgentReadsOfThem() throws Exception {
        Child master = shell("cp forks brief; exec ./brief leaves");
        master.awaitMessage("ready");
        Child agent = agent("--frequency 99 --pid " + master.pid());
        shop.run("kill -STOP " + agent.pid() + "; : > go");
        master.finish().succeeded();
        shop.run("kill -CONT " + agent.pid());

        eventually(() -> assertThat(top("brief", "function", "tsv").rows())
                .first(InstanceOfAssertFactories.MAP)
                .containsEntry("function", "work"));
    }
}
