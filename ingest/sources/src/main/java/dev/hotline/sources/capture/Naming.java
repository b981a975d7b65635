package dev.hotline.sources.capture;

import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.Limits;
import dev.hotline.sources.imported.ImportedProcess;
import java.util.HashMap;
import java.util.Map;

/**
 * What to call a capture's processes. What the user has chosen wins over what a profile says, and that over the fallback.
 *
 * @param fallback also has all the labels that the user has chosen
 */
public record Naming(ProcessLabels fallback, boolean serviceIsChosen, boolean versionIsChosen) {
    public static Naming chosen(ProcessLabels labels) {
        return new Naming(labels, true, true);
    }

    /** Past the limit on labels, the profile's last ones are left out. */
    ProcessLabels of(ImportedProcess process) {
        Map<String, String> labels = new HashMap<>(fallback.labels());
        process.labels.forEach((name, value) -> {
            if (labels.size() < Limits.MAX_LABELS) labels.putIfAbsent(name, value);
        });
        return new ProcessLabels(
                serviceIsChosen || process.service == null ? fallback.service() : process.service,
                versionIsChosen || process.version == null ? fallback.version() : process.version,
                labels);
    }
}
