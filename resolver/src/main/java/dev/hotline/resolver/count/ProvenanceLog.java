package dev.hotline.resolver.count;

import dev.hotline.model.Provenance;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** The records that each epoch has added to one series since the last flush. */
final class ProvenanceLog {
    private static final int MAX_SAMPLE_LABELS = 64;
    private static final int BYTES_PER_EPOCH = 768;
    private static final int BYTES_PER_OFFSET = 24;

    private static final class OfEpoch {
        final int partition;
        final long openedMillis;
        final List<Label> labels;
        final Set<String> sampleLabels = new TreeSet<>();
        final List<Long> batchOffsets = new ArrayList<>();
        final List<Long> codeOffsets = new ArrayList<>();
        long samples;

        OfEpoch(int partition, long openedMillis, List<Label> labels) {
            this.partition = partition;
            this.openedMillis = openedMillis;
            this.labels = labels;
        }
    }

    private final Map<UUID, OfEpoch> epochs = new LinkedHashMap<>();
    private long heldBytes;

    /** The names of the labels that a batch's samples have. A snapshot that lacks a label still counts towards the mean, so a replay may pass over none. */
    static Set<String> sampleLabelsOf(Batch batch) {
        if (batch.event().measure().isOfSnapshots()) return Set.of(Provenance.ANY_LABEL);
        Set<String> names = new HashSet<>();
        for (BatchHeader.LabelSet set : batch.header().getLabelSetsList()) {
            for (Label label : set.getLabelsList()) names.add(label.getName());
            if (names.size() > MAX_SAMPLE_LABELS) return Set.of(Provenance.ANY_LABEL);
        }
        return names;
    }

    void add(
            Epoch epoch,
            BatchPlace place,
            long openedMillis,
            List<Long> codeOffsets,
            Set<String> sampleLabels,
            long samples) {
        OfEpoch log = epochs.computeIfAbsent(new UUID(epoch.getIdHigh(), epoch.getIdLow()), _ -> {
            heldBytes += BYTES_PER_EPOCH + epoch.getSerializedSize();
            return new OfEpoch(place.partition(), openedMillis, epoch.getLabelsList());
        });
        log.sampleLabels.addAll(sampleLabels);
        if (log.sampleLabels.size() > MAX_SAMPLE_LABELS) {
            log.sampleLabels.clear();
            log.sampleLabels.add(Provenance.ANY_LABEL);
        }
        log.batchOffsets.add(place.offset());
        log.codeOffsets.addAll(codeOffsets);
        log.samples += samples;
        heldBytes += BYTES_PER_OFFSET * (1L + codeOffsets.size());
    }

    long heldBytes() {
        return heldBytes;
    }

    /** Leaves it empty. */
    List<Provenance> take() {
        List<Provenance> sources = new ArrayList<>();
        epochs.forEach((id, log) -> sources.add(new Provenance(
                log.partition,
                id,
                log.openedMillis,
                Labels.fromWire(log.labels),
                log.sampleLabels,
                log.samples,
                log.batchOffsets,
                log.codeOffsets)));
        epochs.clear();
        heldBytes = 0;
        return sources;
    }
}
