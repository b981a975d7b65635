package dev.hotline.formats;

import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.model.Limits;
import dev.hotline.producer.ProcessLabels;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to call a capture's processes. What the user has chosen wins over what a profile says, and that over the fallback.
 *
 * @param fallback also has all the labels that the user has chosen
 * @param sender the label {@code sender} for a process that has no other, since views tell snapshots apart by labels
 */
public record Naming(
        ProcessLabels fallback,
        boolean serviceIsChosen,
        boolean versionIsChosen,
        @Nullable String sender) {
    public Naming(ProcessLabels fallback, boolean serviceIsChosen, boolean versionIsChosen) {
        this(fallback, serviceIsChosen, versionIsChosen, null);
    }

    public static Naming chosen(ProcessLabels labels) {
        return new Naming(labels, true, true);
    }

    public Naming sentBy(String address) {
        return new Naming(fallback, serviceIsChosen, versionIsChosen, address);
    }

    /** For a JVM's recording, whose pid tells no senders apart: in containers they all have the same. */
    public ProcessLabels fallbackOrSender() {
        return sender == null || !fallback.labels().isEmpty()
                ? fallback
                : new ProcessLabels(fallback.service(), fallback.version(), Map.of("sender", sender));
    }

    /** Past the limit on labels, the profile's last ones are left out. */
    public ProcessLabels of(ImportedProcess process) {
        Map<String, String> labels = new HashMap<>(fallback.labels());
        process.labels.forEach((name, value) -> {
            if (labels.size() < Limits.MAX_LABELS) labels.putIfAbsent(name, value);
        });
        if (labels.isEmpty() && sender != null) labels.put("sender", sender);
        return new ProcessLabels(
                serviceIsChosen || process.service == null ? fallback.service() : process.service,
                versionIsChosen || process.version == null ? fallback.version() : process.version,
                labels);
    }
}
