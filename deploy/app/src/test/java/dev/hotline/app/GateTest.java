package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code diff} on real runs. {@code -Dpairs=10} compares more unchanged ones. */
class GateTest {
    @Test
    @Live
    void failsOnATenPercentRegressionAndPassesUnchangedRuns(@TempDir Path folder) throws Exception {
        Workshop shop = Workshop.in(folder);
        shop.run("gcc -O2 -g halves.c -o halves");
        String record = "perf record -e cpu-clock:u -F 20000 -k mono -N -o %s.data ./halves %d";
        for (int pair = 0; pair < Integer.getInteger("pairs", 1); pair++) {
            shop.run(record.formatted("before", 0) + " && " + record.formatted("after", 0));
            assertThat(diff(shop).succeeded().out()).contains("parse", "render");
        }

        shop.run(record.formatted("after", 10));
        Run regressed = diff(shop);

        assertThat(regressed.status()).as(regressed.out()).isEqualTo(1);
        assertThat(regressed.err().lines().filter(line -> line.startsWith("error:")))
                .singleElement()
                .asString()
                .contains("render", "halves.c", "grew from");
    }

    @Test
    @Live
    void slowerLineComesFirstByTheCapturesOwnTextsOrByTwoCommits(@TempDir Path folder) throws Exception {
        Workshop checkout = new Workshop(Files.createDirectory(folder.resolve("checkout")));
        EditedProgram.NODE.commitAndRecord(checkout, folder, "v1", "v2");
        List<Object> diff = List.of(
                "diff", folder.resolve("v1"), folder.resolve("v2"), "--no-symbols", "--by", "line", "--format", "tsv");

        for (List<Object> sources : List.of(
                List.<Object>of(),
                List.<Object>of(
                        "--source-root",
                        checkout.folder(),
                        "--before-source",
                        "v1",
                        "--after-source",
                        checkout.folder()))) {
            assertThat(Run.of(Stream.concat(diff.stream(), sources.stream()).toArray())
                            .rows()
                            .getFirst())
                    .containsEntry("line", "" + EditedProgram.NODE.slowerLine)
                    .containsEntry("base_line", "4")
                    .containsEntry("compared", "edited line")
                    .containsEntry("noise", "false")
                    .hasEntrySatisfying(
                            "cores",
                            cores -> assertThat(Double.parseDouble(cores)).isPositive());
        }
        assertThat(Run.of(Stream.concat(
                                        diff.stream(),
                                        Stream.of("--source-root", checkout.folder(), "--before-source", "v3"))
                                .toArray())
                        .err())
                .contains("v3: it is no folder, and no commit");
    }

    private static Run diff(Workshop shop) {
        return Run.of("diff", shop.file("before.data"), shop.file("after.data"), "--threshold", "0.1");
    }

    @Test
    void runThatIsSlowerEverywhereIsNotCalledNoise(@TempDir Path folder) throws IOException {
        Path before = Files.writeString(folder.resolve("before"), "main;a 1000\nmain;b 3000\n");
        Path after = Files.writeString(folder.resolve("after"), "main;a 2000\nmain;b 6000\n");

        assertThat(Run.of("diff", before, after).out())
                .contains(
                        "In all: 4,000 samples before, and 8,000 samples after (+100.0%)",
                        "+3,000 samples", "but not the change of the whole")
                .doesNotContainIgnoringCase("cores");
        assertThat(Run.of("diff", before, after, "--format", "tsv").rows())
                .map(row -> row.get("base_weight") + " " + row.get("weight") + " [" + row.get("cores") + "]")
                .containsExactly("1000 2000 []", "3000 6000 []");
        assertThat(Run.of("diff", before, before).err()).contains("are the same");
    }

    @Test
    void eachFileHasARowOfItsOwn(@TempDir Path folder) throws IOException {
        Path before = Files.writeString(folder.resolve("before"), "f (a.py:1) 500\ng (b.py:1) 500\n");
        Path after = Files.writeString(folder.resolve("after"), "f (a.py:1) 900\ng (b.py:1) 100\n");

        assertThat(Run.of("diff", before, after, "--by", "file", "--format", "tsv")
                        .rows())
                .map(row -> row.get("file") + " " + row.get("base_share") + " " + row.get("share"))
                .containsExactly("a.py 0.5 0.9", "b.py 0.5 0.1");
    }

    @Test
    void growthMustPassTheThresholdByMoreThanTheNoise(@TempDir Path folder) throws IOException {
        Path before = Files.writeString(folder.resolve("before"), "main;a 500000\nmain;b 500000\n");
        Path after = Files.writeString(folder.resolve("after"), "main;a 940000\nmain;b 1060000\n");
        Path few = Files.writeString(folder.resolve("few"), "main;a 40\nmain;b 60\n");

        assertThat(Run.of("diff", before, after).status()).isZero();
        assertThat(Run.of("diff", before, after, "--threshold", "2.5").status()).isEqualTo(1);
        assertThat(Run.of("diff", before, after, "--threshold", "2.99").status())
                .isZero();
        assertThat(Run.of("diff", before, few, "--threshold", "0").status()).isZero();
        assertThat(Run.of("diff", before, after, "--format", "tsv").rows().getFirst())
                .containsEntry("function", "b")
                .containsEntry("share", "0.53");
    }
}
