package dev.hotline.store.history.db;

import dev.hotline.model.Limits;
import dev.hotline.model.Provenance;
import dev.hotline.model.SampleSelection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How a {@link Provenance} is stored. Its labels are text, by which a database can leave out most processes. */
public final class StoredProvenance {
    /** A row may match if its labels contain the first text, or the names of its samples' labels contain one of the others. */
    public record Wanted(String label, String name, String anyName) {}

    private StoredProvenance() {}

    public static String ofNames(Set<String> names) {
        return LabelText.of(names.stream().collect(Collectors.toMap(name -> name, _ -> "")));
    }

    /** Every row may match an empty value or a thread. */
    public static List<Wanted> wantedBy(Map<String, String> labels) {
        return labels.entrySet().stream()
                .filter(label -> !label.getValue().isEmpty() && !label.getKey().equals(SampleSelection.THREAD))
                .map(label -> new Wanted(
                        LabelText.partOf(label.getKey(), label.getValue()),
                        LabelText.partOf(label.getKey(), ""),
                        LabelText.partOf(Provenance.ANY_LABEL, "")))
                .toList();
    }

    /** An epoch's rows go together, once its last batch is older than the minutes. */
    public static long firstOpeningKept(int minutesFrom) {
        return minutesFrom - Limits.EPOCH_LIMIT.toMinutes();
    }
}
