package dev.hotline.protocol.replay;

import dev.hotline.model.Provenance;
import dev.hotline.model.SampleSelection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The records that hold a selection's samples and their code. They are those that resolvers have counted, so a late batch or
 * one in another partition is among them, and a repeated post is not.
 *
 * <p>First give it the provenance of the selection's windows, and then all the provenance of its {@link #epochs}.
 */
public final class ReplayPlan {
    /** About half an hour of a hundred processes, or two days of one. */
    public static final int MAX_BATCHES = 20_000;

    private final SampleSelection selection;
    private final SortedMap<Integer, NavigableSet<Long>> batchOffsets = new TreeMap<>();
    private final SortedMap<Integer, NavigableSet<Long>> codeOffsets = new TreeMap<>();
    private final Map<UUID, Long> openedMillisByEpoch = new HashMap<>();
    private int batchCount;
    private long plannedSamples;

    public ReplayPlan(SampleSelection selection) {
        this.selection = selection;
    }

    /** Throws a {@link ReplayException} past {@link #MAX_BATCHES}. */
    public void addBatches(Provenance source) {
        if (source.batchOffsets().isEmpty() || !selection.mayHaveSamplesOf(source)) return;
        NavigableSet<Long> offsets = batchOffsets.computeIfAbsent(source.partition(), unused -> new TreeSet<>());
        for (long offset : source.batchOffsets()) batchCount += offsets.add(offset) ? 1 : 0;
        if (batchCount > MAX_BATCHES)
            throw new ReplayException(
                    "The replay would read over " + MAX_BATCHES
                            + " batches, which is the limit. A process sends one every 10 seconds. Choose a shorter time range, or one host or pod.");
        openedMillisByEpoch.merge(source.epoch(), source.openedMillis(), Math::min);
        plannedSamples += source.samples();
    }

    /** It leaves out the code that only batches after its last one need. */
    public void addCode(Provenance source) {
        NavigableSet<Long> batches = batchOffsets.get(source.partition());
        if (batches == null
                || !openedMillisByEpoch.containsKey(source.epoch())
                || source.batchOffsets().stream().allMatch(offset -> offset > batches.last())) return;
        codeOffsets
                .computeIfAbsent(source.partition(), unused -> new TreeSet<>())
                .addAll(source.codeOffsets());
    }

    public SampleSelection selection() {
        return selection;
    }

    /** Each with the Kafka time of its opening. */
    public Map<UUID, Long> epochs() {
        return openedMillisByEpoch;
    }

    /** By partition. */
    public SortedMap<Integer, NavigableSet<Long>> batchOffsets() {
        return batchOffsets;
    }

    public NavigableSet<Long> codeOffsetsIn(int partition) {
        return codeOffsets.getOrDefault(partition, new TreeSet<>());
    }

    public long recordCount() {
        return batchCount + codeOffsets.values().stream().mapToLong(Set::size).sum();
    }

    /**
     * A sentence if the replay lacks samples, and else null.
     *
     * @param countedSamples all that were counted in the selection's windows, whatever their labels
     * @param tracedSamples the part of those that has a provenance
     * @param foundSamples as {@link Replayer#run} returns them
     */
    public @Nullable String shortfall(long countedSamples, long tracedSamples, long foundSamples) {
        long missing = Math.max(0, countedSamples - tracedSamples) + Math.max(0, plannedSamples - foundSamples);
        return missing == 0
                ? null
                : String.format(
                        Locale.ROOT,
                        "The replay may fall short: of the %,d samples that were counted in these minutes, it could not find %,d."
                                + " They may be a moment old, or were counted by an earlier release, or their topic was made anew.",
                        countedSamples,
                        missing);
    }
}
