package dev.hotline.resolver.count;

import dev.hotline.model.Coverage;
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

/**
 * The records that each epoch has added to one series since the last flush. Where processes share an epoch, those of each
 * host are noted together, under the labels that they agree on. A replay then passes over most hosts, at a row for each.
 */
final class ProvenanceLog {
    private static final int MAX_SAMPLE_LABELS = 64;
    private static final int BYTES_PER_EPOCH = 768;
    private static final int BYTES_PER_OFFSET = 24;

    private record Key(UUID epoch, String host) {}

    private static final class OfEpoch {
        final int partition;
        final long openedMillis;
        List<Label> labels;
        final Set<String> sampleLabels = new TreeSet<>();
        final List<Long> batchOffsets = new ArrayList<>();
        final List<Long> codeOffsets = new ArrayList<>();
        long samples;

        OfEpoch(int partition, long openedMillis, List<Label> labels) {
            this.partition = partition;
            this.openedMillis = openedMillis;
            this.labels = labels;
        }

        /** A label that not all have alike is then known only by its name, as those of samples are. */
        @SuppressWarnings("ReferenceEquality") // Nothing is copied for the process that was noted first.
        void agreeWith(List<Label> others) {
            if (others == labels) return;
            for (Label other : others) {
                if (!sampleLabels.contains(other.getName()) && !labels.contains(other))
                    sampleLabels.add(other.getName());
            }
            if (others.containsAll(labels)) return;
            labels.stream().filter(own -> !others.contains(own)).forEach(own -> sampleLabels.add(own.getName()));
            labels = labels.stream().filter(others::contains).toList();
        }
    }

    private final Map<Key, OfEpoch> epochs = new LinkedHashMap<>();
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
            List<Label> processLabels,
            BatchPlace place,
            long openedMillis,
            List<Long> codeOffsets,
            Set<String> sampleLabels,
            long samples) {
        String host = "";
        for (Label label : processLabels) if (label.getName().equals(Coverage.HOST)) host = label.getValue();
        OfEpoch log = epochs.computeIfAbsent(new Key(new UUID(epoch.getIdHigh(), epoch.getIdLow()), host), _ -> {
            heldBytes += BYTES_PER_EPOCH + epoch.getSerializedSize();
            return new OfEpoch(place.partition(), openedMillis, processLabels);
        });
        log.agreeWith(processLabels);
        boolean isNewBatch = log.batchOffsets.isEmpty() || log.batchOffsets.getLast() != place.offset();
        if (isNewBatch) log.sampleLabels.addAll(sampleLabels);
        if (log.sampleLabels.size() > MAX_SAMPLE_LABELS) {
            log.sampleLabels.clear();
            log.sampleLabels.add(Provenance.ANY_LABEL);
        }
        if (isNewBatch) log.batchOffsets.add(place.offset());
        log.codeOffsets.addAll(codeOffsets);
        log.samples += samples;
        heldBytes += BYTES_PER_OFFSET * ((isNewBatch ? 1L : 0L) + codeOffsets.size());
    }

    long heldBytes() {
        return heldBytes;
    }

    /** Leaves it empty. */
    List<Provenance> take() {
        List<Provenance> sources = new ArrayList<>();
        epochs.forEach((key, log) -> sources.add(new Provenance(
                log.partition,
                key.epoch,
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
