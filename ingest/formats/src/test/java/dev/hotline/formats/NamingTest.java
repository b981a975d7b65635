package dev.hotline.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.model.Limits;
import dev.hotline.producer.ProcessLabels;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamingTest {
    private static Map<String, String> labelsOf(Map<String, String> chosen, Map<String, String> stated) {
        return Naming.chosen(new ProcessLabels("shop", "", chosen))
                .sentBy("10.0.0.7")
                .labelsOf(new ImportedProfile(_ -> {}).addProcess(null, null, stated));
    }

    @Test
    void hostIsNoLabelTooMany() {
        Map<String, String> chosen = IntStream.range(0, Limits.MAX_LABELS)
                .boxed()
                .collect(Collectors.toMap(number -> "label" + number, String::valueOf));

        assertThat(Naming.chosen(new ProcessLabels("shop", "", chosen))
                        .sampledAt("10.0.0.7")
                        .labelsOf(new ImportedProfile(_ -> {}).addProcess(null, null, Map.of("pid", "1"))))
                .isEqualTo(chosen);
    }

    @Test
    void senderIsALabelOnlyWhereNoOtherTellsProcessesApart() {
        assertThat(labelsOf(Map.of(), Map.of())).isEqualTo(Map.of("sender", "10.0.0.7"));
        assertThat(labelsOf(Map.of("pod", "a"), Map.of())).isEqualTo(Map.of("pod", "a"));
        assertThat(labelsOf(Map.of(), Map.of("host", "a"))).isEqualTo(Map.of("host", "a"));
        assertThat(labelsOf(Map.of(), Map.of("pid", "1"))).isEqualTo(Map.of("pid", "1", "sender", "10.0.0.7"));
    }
}
