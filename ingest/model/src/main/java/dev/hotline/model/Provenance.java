package dev.hotline.model;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Where in Kafka the records lie that one epoch added to a series in one flush, so that they can be resolved again.
 *
 * @param openedMillis the Kafka time of the epoch's first code record
 * @param labels all those of the process
 * @param sampleLabels the names of those that its samples have, or {@link #ANY_LABEL}
 * @param codeOffsets the code records that these batches were the first to need. Later batches need them too.
 */
public record Provenance(
        int partition,
        UUID epoch,
        long openedMillis,
        Map<String, String> labels,
        Set<String> sampleLabels,
        long samples,
        List<Long> batchOffsets,
        List<Long> codeOffsets) {
    /** Stands for more names than are listed. */
    public static final String ANY_LABEL = "";
}
