package dev.hotline.perf.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings with {@code --call-graph dwarf} of programs with no frame pointers, against perf's own unwinder. */
@Live
class PerfScriptTest {
    private static final String RECORD =
            "perf --buildid-dir $PWD/ids record -e cpu-clock -F 999 -m 8M -k mono --call-graph dwarf,32768 ";

    /** One sample's frames in the program, as offsets in their files. */
    record Pair(List<Long> ours, boolean isCut, List<Long> perfs) {
        /** perf may or may not step a return address back. It also gives up at times, as after a signal in the vDSO. */
        boolean agrees() {
            return (ours.size() == perfs.size() || (ours.size() > perfs.size() && !isCut))
                    && IntStream.range(0, perfs.size()).allMatch(at -> Math.abs(ours.get(at) - perfs.get(at)) <= 1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g++ -O2 tangled.cc -pthread -o a && RECORD ./a",
                "gcc -O2 beneath.c -o a && RECORD ./a",
                "RECORD /usr/bin/python3 -c 'import ast, inspect, typing; [ast.dump(ast.parse(inspect.getsource(typing))) for _ in range(9)]'"
            })
    void stacksReachTheirRootWithTheFramesThatPerfFinds(String script, @TempDir Path folder) throws Exception {
        Workshop shop = Workshop.in(folder);
        shop.run(script.replace("RECORD ", RECORD));

        List<Pair> pairs = pairsIn(shop);

        // A sample in an exec, or in a fault on the stack's own page, has no stack for anyone to unwind.
        assertThat(pairs).hasSizeGreaterThan(100).filteredOn(Pair::isCut).hasSizeLessThan(pairs.size() / 5);
        assertThat(pairs)
                .filteredOn(pair -> !pair.agrees() && pair.perfs.size() > 1)
                .hasSizeLessThanOrEqualTo(2 + pairs.size() / 100);
        assertThat(pairs)
                .filteredOn(pair -> pair.ours.size() == pair.perfs.size())
                .hasSizeGreaterThan(pairs.size() * 4 / 5);
    }

    static List<Pair> pairsIn(Workshop shop) throws Exception {
        Map<String, List<Long>> perfs = new HashMap<>();
        for (String sample : shop.run(
                        "perf --buildid-dir $PWD/ids script --no-inline --max-stack 1000 --ns -F tid,time,ip")
                .strip()
                .split("\n\n", -1)) {
            perfs.put(
                    sample.strip()
                            .lines()
                            .findFirst()
                            .orElseThrow()
                            .replaceAll(" +", " ")
                            .replaceAll("[.:]", "")
                            .strip(),
                    sample.lines()
                            .skip(1)
                            .map(line -> Long.parseUnsignedLong(line.strip(), 16))
                            .filter(address -> address >= 0)
                            .toList());
        }
        PerfCapture capture = new PerfCapture(
                shop.file("perf.data"), shop.folder(), ClassFiles.ofThisJdk(), JitOptions.DEFAULT, _ -> {});
        capture.unwind(SymbolSettings.of(List.of(), shop.file("cache"), Map.of()), _ -> {});
        List<ProcessChange.Mapping> mappings = capture.recording.changes().stream()
                .filter(ProcessChange.Mapping.class::isInstance)
                .map(ProcessChange.Mapping.class::cast)
                .toList()
                .reversed();
        List<Pair> pairs = new ArrayList<>();
        capture.recording.forEachSample(sample -> pairs.add(new Pair(
                offsetsOf(sample, mappings), sample.isCut(), perfs.get(sample.threadId() + " " + sample.timeNanos()))));
        return pairs;
    }

    private static List<Long> offsetsOf(StackSample sample, List<ProcessChange.Mapping> newestFirst) {
        return IntStream.range(0, sample.depth())
                .mapToObj(sample::address)
                .filter(address -> address >= 0)
                .map(address -> newestFirst.stream()
                        .filter(mapping -> mapping.timeNanos() <= sample.timeNanos()
                                && mapping.address() <= address
                                && address <= mapping.lastAddress())
                        .map(mapping -> address - mapping.address() + mapping.moduleOffset())
                        .findFirst()
                        .orElse(address))
                .toList();
    }
}
