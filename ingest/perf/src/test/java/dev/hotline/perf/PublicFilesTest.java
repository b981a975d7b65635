package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.wire.CodeTable;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.testkit.Checkout;
import dev.hotline.testkit.PublicJfrCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;

/** Other projects' recordings, against the counts that perf and their own tools give. */
class PublicFilesTest {

    private static Stream<DynamicTest> rowsOf(String list, ThrowingConsumer<String[]> check) throws IOException {

        return DynamicTest.stream(
                Files.readAllLines(Checkout.publicFile(list)).stream().skip(1).map(line -> line.split("\t", -1)),
                row -> row[0],
                check);
    }

    @TestFactory
    Stream<DynamicTest> recordingHasItsSamplesInEachEvent() throws IOException {
        return rowsOf("public/expected.tsv", row -> {
            Result result = Result.of(Checkout.publicFile("public/" + row[0]));

            List<Long> expected = Arrays.stream(row[2].split(" "))
                    .map(event -> Long.valueOf(event.substring(event.lastIndexOf('=') + 1)))
                    .toList();
            assertThat(result.samplesByEvent().values()).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(result.stacks().values().stream()
                            .mapToLong(Long::longValue)
                            .sum())
                    .isEqualTo(Long.parseLong(row[1]));
            assertThat(result.warnings().stream().filter(warning -> warning.contains(", byte ")))
                    .hasSize(row[0].endsWith("sleep.compressed2.pipe.data") ? 1 : 0);
            if (row[0].contains("lost_samples"))
                assertThat(result.warnings()).anyMatch(warning -> warning.contains("lost 2 samples"));
        });
    }

    @TestFactory
    Stream<DynamicTest> jitdumpHasItsRecordsAndItsShift() throws IOException {
        return rowsOf("public/jitdump/expected.tsv", row -> {
            JitDumpReader dump =
                    new JitDumpReader(Checkout.publicFile("public/jitdump").resolve(row[0]));

            List<JitChange> changes = dump.readAvailable();

            assertThat(dump.tally())
                    .isEqualTo(new JitDumpReader.Tally(
                            Long.parseLong(row[1]),
                            Long.parseLong(row[2]),
                            Long.parseLong(row[3]),
                            Long.parseLong(row[4]),
                            Integer.parseInt("0" + row[5])));
            for (JitChange change : changes) {
                JitChange.Load load = (JitChange.Load) change;
                CodeTable table = CodeTable.parseFrom(load.code().toWire().getTable());
                assertThat(table.getRowOffsetDeltasList().stream()
                                .mapToLong(Integer::longValue)
                                .sum())
                        .isLessThanOrEqualTo(load.sizeBytes());
            }
        });
    }

    @Test
    void jfrFileHasItsCountsAndWeights(@TempDir Path folder) throws IOException {
        for (PublicJfrCounts expected : PublicJfrCounts.ofEveryFile(folder)) {
            Result result = Result.of(expected.file());
            Map<String, Long> weights = result.profile().events().stream()
                    .collect(Collectors.toMap(
                            event -> event.name(),
                            event -> event.summary().all().weight()));

            assertThat(result.samplesByEvent()).as("%s", expected.file()).containsAllEntriesOf(expected.samples());
            assertThat(weights).as("%s", expected.file()).containsAllEntriesOf(expected.weights());
        }
    }
}
