package dev.hotline.resolver.count;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.SampleSelection;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import dev.hotline.resolver.settings.ResolverSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Sorts a batch's samples by the series that they count in. Most batches have one, or two where a minute ends. */
final class SampleGroups {

    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_UNSTATED_SPAN_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int LABEL_SET_BITS = 17;

    private final Batch batch;
    private final BatchLabels labels;
    private final @Nullable SampleSelection selection;
    private final Map<Long, Boolean> selectedByLabels = new HashMap<>();
    private final Long2LongHashMap groupByKey = new Long2LongHashMap(-1);
    private final Long2LongHashMap numberByTimeAndLabels = new Long2LongHashMap(-1);
    private final IntArrayList groupEnds = new IntArrayList();
    private long[] groupAndSample = {};
    private int[] samples = {};

    /** How long one series lasts: a window, or for a snapshot a millisecond. */
    private long stepNanos;

    SampleGroups(Batch batch, ResolverSettings settings) {
        this.batch = batch;
        labels = new BatchLabels(batch, settings.keptLabels());
        selection = settings.selection();
    }

    void sort() {
        int count = batch.sampleCount();
        if (samples.length < count) {
            samples = new int[2 * count];
            groupAndSample = new long[2 * count];
        }
        groupEnds.clear();
        stepNanos = NANOS_PER_MILLI * (batch.event().measure().isOfSnapshots() ? 1 : Series.WINDOW_MILLIS);
        long firstStep = stepAt(batch.firstNanos());
        boolean labelsDiffer = labels.numberKeptSets();
        if (!labelsDiffer && selection == null && firstStep == stepAt(batch.lastNanos())) {
            for (int sample = 0; sample < count; sample++) samples[sample] = sample;
            groupEnds.addInt(count);
            return;
        }
        groupByKey.clear();
        numberByTimeAndLabels.clear();
        selectedByLabels.clear();
        boolean keepsThreads = labels.keepsThreads();
        long lastKey = -1;
        long group = 0;
        int takenCount = 0;
        for (int sample = 0; sample < count; sample++) {
            if (selection != null && !isSelected(sample, selection)) continue;
            long key = (stepAt(batch.timeNanos(sample)) - firstStep) << LABEL_SET_BITS | labels.keptNumberOf(sample);
            if (keepsThreads)
                key = numberOf(key, numberByTimeAndLabels) << Integer.SIZE
                        | Integer.toUnsignedLong(batch.thread(sample));
            if (key != lastKey) {
                group = numberOf(key, groupByKey);
                lastKey = key;
            }
            groupAndSample[takenCount++] = group << Integer.SIZE | sample;
        }
        Arrays.sort(groupAndSample, 0, takenCount);
        for (int i = 0; i < takenCount; i++) {
            samples[i] = (int) groupAndSample[i];
            if (i + 1 == takenCount || (groupAndSample[i] ^ groupAndSample[i + 1]) >>> Integer.SIZE != 0)
                groupEnds.addInt(i + 1);
        }
    }

    private static long numberOf(long key, Long2LongHashMap numbers) {
        numbers.putIfAbsent(key, numbers.size());
        return numbers.get(key);
    }

    /** A snapshot is counted whole, since one with no such labels still counts towards the mean. */
    private boolean isSelected(int sample, SampleSelection wanted) {
        return wanted.hasTime(unixMillisOf(sample))
                && (batch.event().measure().isOfSnapshots()
                        || selectedByLabels.computeIfAbsent(
                                (long) batch.labelSet(sample) << Integer.SIZE
                                        | Integer.toUnsignedLong(batch.thread(sample)),
                                _ -> wanted.hasLabels(labels.all(batch.labelSet(sample), batch.thread(sample)))));
    }

    long unixMillisOf(int sample) {
        return unixMillisAt(batch.timeNanos(sample));
    }

    private long stepAt(long timeNanos) {
        return batch.wallNanos(timeNanos) / stepNanos;
    }

    private long unixMillisAt(long timeNanos) {
        return batch.wallNanos(timeNanos) / NANOS_PER_MILLI;
    }

    int groupCount() {
        return groupEnds.size();
    }

    /** The samples of each group in turn. */
    int[] samples() {
        return samples;
    }

    /** Where in {@link #samples} the group ends. */
    int end(int group) {
        return groupEnds.getInt(group);
    }

    /** Of the samples from {@code start} up to {@code end} in {@link #samples}. */
    Amount amountOf(int start, int end) {
        if (!batch.hasWeights() && !batch.hasCounts())
            return new Amount(end - start, (end - start) * batch.header().getPeriod());
        long count = 0;
        long weight = 0;
        for (int at = start; at < end; at++) {
            count += batch.count(samples[at]);
            weight += batch.weight(samples[at]);
        }
        return new Amount(count, weight);
    }

    /** For samples of CPU time, which have that {@code amount}. */
    Coverage coverageOf(int start, int end, Amount amount) {
        boolean isWholeBatch = end - start == batch.sampleCount();
        long firstNanos = isWholeBatch ? batch.firstNanos() : Long.MAX_VALUE;
        long lastNanos = isWholeBatch ? batch.lastNanos() : Long.MIN_VALUE;
        for (int at = start; at < end && !isWholeBatch; at++) {
            firstNanos = Math.min(firstNanos, batch.timeNanos(samples[at]));
            lastNanos = Math.max(lastNanos, batch.timeNanos(samples[at]));
        }
        long periodNanos = amount.weight() / amount.samples();
        // Samples that all have one time, and state no span, are taken to be one thread's work up to then.
        long spanNanos = batch.header().getSpanNanos() > 0
                ? batch.header().getSpanNanos()
                : Math.min(MAX_UNSTATED_SPAN_NANOS, firstNanos == lastNanos ? amount.weight() : periodNanos);
        Map<String, String> process = new TreeMap<>();
        for (Label label : batch.header().getEpoch().getLabelsList()) {
            if (Coverage.LABELS.contains(label.getName()) && !label.getValue().isEmpty())
                process.put(label.getName(), label.getValue());
        }
        if (batch.header().getSpanNanos() <= 0 && firstNanos == lastNanos && amount.samples() > 1)
            process.put(Coverage.UNTIMED, "true");
        return new Coverage(
                process,
                unixMillisAt(firstNanos) - Math.max(1, spanNanos / NANOS_PER_MILLI),
                unixMillisAt(lastNanos),
                periodNanos);
    }

    Series seriesOf(int sample) {
        return series(unixMillisAt(batch.timeNanos(sample)), batch.labelSet(sample), batch.thread(sample));
    }

    long firstUnixMillis() {
        return unixMillisAt(batch.firstNanos());
    }

    /** With no labels of a sample's. */
    Series seriesOfProcess(long unixMillis) {
        return series(unixMillis, 0, 0);
    }

    private Series series(long unixMillis, int labelSet, int thread) {
        Epoch epoch = batch.header().getEpoch();
        EventType event = batch.event();
        // The epoch is part of the number, so that a profile which is sent twice is two snapshots, and not a doubled
        // one.
        SnapshotId snapshot = event.measure().isOfSnapshots()
                ? SnapshotId.of(
                        Labels.senderOf(Labels.fromWire(epoch.getLabelsList())),
                        unixMillis,
                        Long.hashCode(epoch.getIdHigh() ^ epoch.getIdLow()))
                : null;
        return new Series(
                unixMillis - unixMillis % Series.WINDOW_MILLIS,
                epoch.getService(),
                epoch.getVersion(),
                labels.kept(labelSet, thread),
                event,
                snapshot);
    }
}
