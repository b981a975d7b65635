package dev.hotline.formats.imported;

import dev.hotline.model.Limits;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A profile's labels, within their limits. */
public final class ImportedLabels {
    private static final int HEAP_BYTES_PER_LABEL = 64;
    private static final Pattern SEPARATOR = Pattern.compile("[ ._-]");

    /** Pyroscope's tracing first called a span's id {@code profile_id}. */
    private static final Map<String, String> OUR_NAMES = Map.of(
            "threadname", Usage.THREAD_NAME,
            "traceid", Labels.TRACE_ID,
            "spanid", Labels.SPAN_ID,
            "profileid", Labels.SPAN_ID);

    private static final Comparator<Label> BY_NAME =
            (one, other) -> one.getName().compareTo(other.getName());

    /** A label that any number of samples may have. Other profilers spell some of ours as {@code thread.name} or {@code traceID}. */
    public record Shared(Label stated, @Nullable Label underOurName) {}

    private final ImportedProfile profile;
    private final Map<Map<String, String>, SampleLabels> sets = new HashMap<>();

    /** Empty for a name that is none of ours. */
    private final Map<String, String> ourNames = new HashMap<>();

    ImportedLabels(ImportedProfile profile) {
        this.profile = profile;
    }

    Map<String, String> ofProcess(Map<String, String> given) {
        Map<String, String> all = new LinkedHashMap<>();
        profile.countHeap(ImportedFrames.HEAP_BYTES_PER_FRAME);
        long sizeBytes = 0;
        for (Map.Entry<String, String> label : given.entrySet()) {
            String name = Labels.clip(label.getKey());
            String value = Labels.clip(label.getValue());
            all.put(name, value);
            sizeBytes += HEAP_BYTES_PER_LABEL + name.length() + value.length();
        }
        profile.countCode(sizeBytes);
        return all;
    }

    /** Samples with equal labels share the answer. */
    SampleLabels ofSample(Map<String, String> given) {
        if (given instanceof SampleLabels ready) return ready;
        return sets.computeIfAbsent(given, _ -> {
            // The map that it was given as, and its place among the others.
            profile.countHeap(ImportedFrames.HEAP_BYTES_PER_FRAME);
            List<Shared> labels = new ArrayList<>();
            given.forEach((name, value) -> labels.add(share(name, value)));
            return setOf(labels);
        });
    }

    public Shared share(String statedName, String statedValue) {
        String name = Labels.clip(statedName);
        String value = Labels.clip(statedValue);
        profile.countCode((long) HEAP_BYTES_PER_LABEL + name.length() + value.length());
        String ours = ourNames.computeIfAbsent(
                name,
                _ -> OUR_NAMES.getOrDefault(
                        SEPARATOR.matcher(name.toLowerCase(Locale.ROOT)).replaceAll(""), ""));
        return new Shared(Labels.toWire(name, value), ours.isEmpty() ? null : Labels.toWire(ours, value));
    }

    /** Of two with one name, the later holds. Our names are added where there is room, and the stated ones stay too. */
    public SampleLabels setOf(List<Shared> labels) {
        List<Label> sorted = new ArrayList<>(labels.size() + 1);
        for (int at = labels.size() - 1; at >= 0; at--) addIfAbsent(labels.get(at).stated, sorted);
        for (int at = labels.size() - 1; at >= 0 && sorted.size() < Limits.MAX_LABELS; at--) {
            Label ours = labels.get(at).underOurName;
            if (ours != null) addIfAbsent(ours, sorted);
        }
        profile.countHeap(HEAP_BYTES_PER_LABEL + (long) Long.BYTES * sorted.size());
        return new SampleLabels(sorted);
    }

    private static void addIfAbsent(Label label, List<Label> sorted) {
        int place = Collections.binarySearch(sorted, label, BY_NAME);
        if (place < 0) sorted.add(-place - 1, label);
    }
}
