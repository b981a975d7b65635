package dev.hotline.formats.imported;

import dev.hotline.model.Limits;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** A profile's sets of labels, within their limits. Samples with equal labels share one map. */
final class ImportedLabels {
    private static final Pattern SEPARATOR = Pattern.compile("[ ._-]");
    /** Pyroscope's tracing first called a span's id {@code profile_id}. */
    private static final Map<String, String> OUR_NAMES = Map.of(
            "threadname", Usage.THREAD_NAME,
            "traceid", Labels.TRACE_ID,
            "spanid", Labels.SPAN_ID,
            "profileid", Labels.SPAN_ID);

    private final ImportedProfile profile;
    private final Map<Map<String, String>, Map<String, String>> sets = new HashMap<>();
    /** Empty for a name that is none of ours. */
    private final Map<String, String> ourNames = new HashMap<>();

    ImportedLabels(ImportedProfile profile) {
        this.profile = profile;
    }

    Map<String, String> clipped(Map<String, String> given) {
        Map<String, String> all = new LinkedHashMap<>();
        // The two maps of a set of labels, and its place among the others.
        profile.countHeap(ImportedFrames.HEAP_BYTES_PER_FRAME);
        long sizeBytes = 0;
        for (Map.Entry<String, String> label : given.entrySet()) {
            String name = Labels.clip(label.getKey());
            String value = Labels.clip(label.getValue());
            all.put(name, value);
            sizeBytes += 64L + name.length() + value.length();
        }
        profile.countCode(sizeBytes);
        return all;
    }

    Map<String, String> ofSample(Map<String, String> given) {
        return sets.computeIfAbsent(given, _ -> withOurNames(clipped(given)));
    }

    /** Other profilers spell these as {@code thread.name}, {@code traceID} and so on. Their spelling stays too. */
    private Map<String, String> withOurNames(Map<String, String> labels) {
        for (String name : List.copyOf(labels.keySet())) {
            String ours = ourNames.computeIfAbsent(
                    name,
                    _ -> OUR_NAMES.getOrDefault(
                            SEPARATOR.matcher(name.toLowerCase(Locale.ROOT)).replaceAll(""), ""));
            if (!ours.isEmpty() && labels.size() < Limits.MAX_LABELS) labels.putIfAbsent(ours, labels.get(name));
        }
        return labels;
    }
}
