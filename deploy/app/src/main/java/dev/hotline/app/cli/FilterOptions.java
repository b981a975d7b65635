package dev.hotline.app.cli;

import dev.hotline.store.profile.kafka.SinkReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses counts by service, version and labels. It notes what it is offered, to say why nothing matched. */
public final class FilterOptions {
    private static final int MAX_LISTED = 20;

    record Label(String name, String value) {}

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "Only this service. Repeatable. Default: all, summed.")
    Set<String> services = new TreeSet<>();

    @Option(
            names = "--service-version",
            paramLabel = "TEXT",
            description = "Only this version; empty for processes that have none. Default: all, summed.")
    @Nullable
    String version;

    @Option(
            names = "--label",
            paramLabel = "NAME=VALUE",
            split = ",",
            converter = Converters.NameAndValue.class,
            description =
                    "Only counts with this label, which needs --replay unless resolvers keep it with --keep-label."
                            + " All must hold. An empty value stands for no such label.")
    List<Label> labels = new ArrayList<>();

    private final Set<String> seenServices = new TreeSet<>();
    private final Set<String> seenVersions = new TreeSet<>();
    private final Map<String, Set<String>> seenValues = new TreeMap<>();

    public Map<String, String> labels() {
        return labels.stream().collect(Collectors.toMap(Label::name, Label::value, (one, other) -> {
            if (!one.equals(other)) throw new UsageException("give one value for each --label.");
            return one;
        }));
    }

    public boolean acceptsWhateverItsLabels(SinkReader.Origin origin) {
        // A JVM's profiles come with all its labels, and would hide that resolvers keep none.
        if (origin.isCounted()) seenServices.add(origin.service());
        if (!services.isEmpty() && !services.contains(origin.service())) return false;
        if (origin.isCounted()) seenVersions.add(origin.version());
        return version == null || version.equals(origin.version());
    }

    public boolean accepts(SinkReader.Origin origin) {
        if (!acceptsWhateverItsLabels(origin)) return false;
        boolean holds = true;
        for (Label label : labels) {
            String value = origin.labels().getOrDefault(label.name, "");
            if (origin.isCounted())
                seenValues.computeIfAbsent(label.name, _ -> new TreeSet<>()).add(value);
            holds &= value.equals(label.value);
        }
        return holds;
    }

    /** As {@link #whyNoMatch}, but not for the labels. */
    public @Nullable String whyNoServiceMatches() {
        if (seenServices.isEmpty()) return null;
        if (!services.isEmpty() && Collections.disjoint(services, seenServices))
            return noneFor("service", String.join(", ", services), seenServices);
        return version != null && !seenVersions.contains(version) ? noneFor("version", version, seenVersions) : null;
    }

    /** Names the first filter that no count passed. Returns null if there were no counts at all. */
    public @Nullable String whyNoMatch() {
        if (seenServices.isEmpty() || whyNoServiceMatches() != null) return whyNoServiceMatches();
        for (Label label : labels) {
            Set<String> values = seenValues.getOrDefault(label.name, Set.of());
            if (values.contains(label.value)) continue;
            if (!values.equals(Set.of(""))) return noneFor(label.name, label.value, values);
            return "No counts have the label " + label.name + " in that time. Resolvers keep a label only with"
                    + " --keep-label " + label.name + ", and only from then on. --replay has every label.";
        }
        return labels.size() > 1 ? "No counts have all those labels at once in that time. Leave out a --label." : null;
    }

    private static String noneFor(String what, String wanted, Set<String> seen) {
        return "No counts for " + what + " " + shown(wanted) + " in that time. There are some for: "
                + seen.stream().limit(MAX_LISTED).map(FilterOptions::shown).collect(Collectors.joining(", "))
                + (seen.size() > MAX_LISTED ? " and " + (seen.size() - MAX_LISTED) + " more" : "");
    }

    private static String shown(String value) {
        return value.isEmpty() ? "(none)" : value;
    }
}
