package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.files.RecordedFiles;
import dev.hotline.protocol.wire.CodeTable;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.v8.V8Logs;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TypeScript that esbuild has bundled and minified, run by a real Node.js. */
@Live
class BundleTest {
    private static final String NODE = "node --perf-prof --interpreted-frames-native-stack ";
    private static final String PERF = "perf record -e cpu-clock -F 999 -k mono -g --no-buildid-cache -- ";

    @TempDir
    Path folder;

    @BeforeEach
    void needsEsbuildAndNode() throws Exception {
        assumeTrue(works("esbuild --version") && works("node --version"), "esbuild or node is not installed");
        Files.createDirectory(folder.resolve("src"));
    }

    private boolean works(String command) throws InterruptedException {
        try {
            return new Child(folder, List.of(command.split(" "))).finish().status() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    private void run(String command) throws Exception {
        new Child(folder, List.of(command.split(" "))).finish().succeeded();
    }

    private void bundle(String sourceMap, String format, String bundle) throws Exception {
        run("esbuild src/main.ts --bundle --minify --sourcemap=%s --format=%s --outfile=%s"
                .formatted(sourceMap, format, bundle));
    }

    @ParameterizedTest
    @CsvSource({"linked, cjs, dist/app.js", "inline, esm, dist/app.mjs", "external, iife, dist/app.js"})
    void plantedCallShowsInItsTypeScriptFileUntilTheBundleIsRebuilt(String sourceMap, String format, String bundle)
            throws Exception {
        assumeTrue(works(PERF + "node --version"), "perf cannot record node here");
        Files.writeString(folder.resolve("src/text.ts"), """
                type Count = number;

                export function measure(turns: Count, words: string[]): number {
                  let length: number = 0;
                  for (let turn = 0; turn < turns; turn++) {
                    const word = words[turn & 1];
                    length += encodeURIComponent(word).length;
                  }
                  return length;
                }
                """);
        Files.writeString(folder.resolve("src/main.ts"), """
                import { measure } from "./text";
                for (let round: number = 0; round < 1000; round++) measure(2000, ["one two three", "four five six"]);
                """);
        bundle(sourceMap, format, bundle);
        run(PERF + NODE + bundle);

        Run analysis = Run.of("analyze", folder, "--format", "tsv");

        // A call, since a return address is exact where a sample of slow arithmetic skids to the next statement.
        assertThat(analysis.rows().getFirst())
                .containsAllEntriesOf(Map.of(
                        "file", folder.toRealPath().resolve("src/text.ts").toString(),
                        "line", "7",
                        "column", "15",
                        "function", "measure"));
        assertThat(analysis.err()).doesNotContain("source map");
        assertThat(Run.of("analyze", folder).out())
                .containsPattern("% +src/text\\.ts:7:15 +measure +\\w+ +length \\+= encodeURIComponent\\(")
                .contains("Paths are relative to " + folder.toRealPath());

        Files.setLastModifiedTime(
                folder.resolve(bundle), FileTime.from(Instant.now().plusSeconds(60)));
        Run stale = Run.of("analyze", folder).succeeded();

        assertThat(stale.out()).contains(bundle + ":1:").doesNotContain("text.ts");
        assertThat(stale.err()).containsOnlyOnce(bundle + ": it has changed since the recording");
    }

    @Test
    void everyFormOfFunctionGetsItsOwnNameAndLine() throws Exception {
        Files.writeString(folder.resolve("src/main.ts"), """
                export function declared(first: number) { return ["😀", first]; }
                export const arrow = (first: number, second: number) => first * second;
                export const single = (only: number) => only * 2;
                export const waiting = async (only: number) => only;
                export const expression = function (first: number) { return first; };
                export class Shape {
                  constructor(public width: number) {}
                  area(scale: number) { return this.width * scale; }
                  get size() { return this.width; }
                }
                export function apply(callback: (item: number) => number) { return callback(1); }
                console.log(apply(item => item));
                console.log(declared(1), arrow(1, 2), single(1), waiting(1), expression(1));
                console.log(new Shape(1).area(2), new Shape(1).size);
                """);
        run("esbuild src/main.ts --bundle --minify --sourcemap --charset=utf8 --format=esm --outfile=app.mjs");
        run(NODE + "app.mjs");
        List<String> warnings = new ArrayList<>();
        SourceMaps maps = new SourceMaps(
                new RecordedFiles(null, folder, Instant.MAX), warning -> warnings.add(warning.toString()));

        Set<String> functions = new HashSet<>();
        for (JitChange change :
                new JitDumpReader(CaptureFiles.jitDump(folder), maps, false, new V8Logs()).readAvailable()) {
            if (!(change instanceof JitChange.Load load)) continue;
            CodeTable table = CodeTable.parseFrom(load.code().toWire().getTable());
            CodeTable.Functions all = table.getFunctions();
            int own = table.getFunction() - 1;
            if (all.getFileCount() == 0
                    || all.getFile(own) == 0
                    || !table.getStrings(all.getFile(own) - 1).toStringUtf8().endsWith("main.ts")) continue;
            String name = all.getName(own) == 0
                    ? "(anonymous)"
                    : table.getStrings(all.getName(own) - 1).toStringUtf8();
            functions.add(all.getLine(own) + " " + name);
        }

        assertThat(functions)
                .containsExactlyInAnyOrder(
                        "1 declared",
                        "2 arrow",
                        "3 single",
                        "4 waiting",
                        "5 expression",
                        "7 Shape",
                        "8 area",
                        "9 get size",
                        "11 apply",
                        "12 (anonymous)");
        assertThat(warnings).isEmpty();
    }
}
