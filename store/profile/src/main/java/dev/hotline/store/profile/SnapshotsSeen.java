package dev.hotline.store.profile;

import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.store.profile.blend.Sender;
import dev.hotline.store.profile.blend.Views;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The snapshots of each sender. One whose samples were all filtered out by their labels still counts in a mean. */
final class SnapshotsSeen {
    private record Source(String service, long sender) {}

    private record Run(EventType event, String version) {}

    private final Map<Source, Map<Run, Set<Long>>> numbers = new HashMap<>();
    private final Map<Source, Set<String>> selectedVersions = new HashMap<>();

    void add(Series series, boolean isSelected) {
        SnapshotId snapshot = series.snapshot();
        if (snapshot == null) return;
        Source source = new Source(series.service(), snapshot.sender());
        numbers.computeIfAbsent(source, _ -> new HashMap<>())
                .computeIfAbsent(new Run(series.type(), series.version()), _ -> new HashSet<>())
                .add(snapshot.number());
        if (isSelected)
            selectedVersions.computeIfAbsent(source, _ -> new HashSet<>()).add(series.version());
    }

    /** Null if it has no snapshot of that view. */
    @Nullable
    Sender senderOf(String service, EventType view, long sender) {
        Source source = new Source(service, sender);
        Set<String> versions = selectedVersions.getOrDefault(source, Set.of());
        LongSummaryStatistics all = numbers.getOrDefault(source, Map.of()).entrySet().stream()
                .filter(run -> Views.takesIn(view, run.getKey().event) && versions.contains(run.getKey().version))
                .flatMap(run -> run.getValue().stream())
                .distinct()
                .collect(Collectors.summarizingLong(number -> number));
        return all.getCount() == 0 ? null : new Sender(service, sender, all.getCount(), all.getMax());
    }
}
