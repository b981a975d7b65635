package dev.hotline.resolver.count;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import dev.hotline.resolver.settings.ResolverSettings;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.Long2LongHashMap;

/** Sorts a batch's samples by the series that they count in. Most batches have one, or two where a minute ends. */
final class SampleGroups {

    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_UNSTATED_SPAN_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int LABEL_SET_BITS = 17;

    private final Batch batch;
    private final Set<String> keptLabels;
    private final boolean keepsUsersLabels;
    private final boolean keepsThreads;
    private final Long2LongHashMap groupByKey = new Long2LongHashMap(-1);
    private final Long2LongHashMap numberByTimeAndLabels = new Long2LongHashMap(-1);
    private final IntArrayList groupEnds = new IntArrayList();
    private long[] groupAndSample = {};
    private int[] samples = {};

    /** How long one series lasts: a window, or for a snapshot a millisecond. */
    private long stepNanos;

    SampleGroups(Batch batch, Set<String> keptLabels) {
        this.batch = batch;
        this.keptLabels = new HashSet<>(keptLabels);
        this.keptLabels.add(Labels.DEOPT_REASON);
        keepsUsersLabels = !keptLabels.isEmpty();
        keepsThreads = keptLabels.contains(ResolverSettings.THREAD_LABEL);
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
        boolean keepsLabels = keepsLabels();
        if (!keepsLabels && firstStep == stepAt(batch.lastNanos())) {
            for (int sample = 0; sample < count; sample++) samples[sample] = sample;
            groupEnds.addInt(count);
            return;
        }
        groupByKey.clear();
        numberByTimeAndLabels.clear();
        long lastKey = -1;
        long group = 0;
        for (int sample = 0; sample < count; sample++) {
            long key = (stepAt(batch.timeNanos(sample)) - firstStep) << LABEL_SET_BITS
                    | (keepsLabels ? batch.labelSet(sample) : 0);
            if (keepsThreads)
                key = numberOf(key, numberByTimeAndLabels) << Integer.SIZE
                        | Integer.toUnsignedLong(batch.thread(sample));
            if (key != lastKey) {
                group = numberOf(key, groupByKey);
                lastKey = key;
            }
            groupAndSample[sample] = group << Integer.SIZE | sample;
        }
        Arrays.sort(groupAndSample, 0, count);
        for (int i = 0; i < count; i++) {
            samples[i] = (int) groupAndSample[i];
            if (i + 1 == count || (groupAndSample[i] ^ groupAndSample[i + 1]) >>> Integer.SIZE != 0)
                groupEnds.addInt(i + 1);
        }
    }

    private static long numberOf(long key, Long2LongHashMap numbers) {
        numbers.putIfAbsent(key, numbers.size());
        return numbers.get(key);
    }

    private boolean keepsLabels() {
        return keepsUsersLabels || batch.header().getEvent().equals(EventType.DEOPT_EVENT);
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

    /** Shed samples have no times of their own, so they count where the batch begins, or else when it arrived. */
    Series seriesOfShed(long kafkaTimeMillis) {
        return series(batch.sampleCount() > 0 ? unixMillisAt(batch.firstNanos()) : kafkaTimeMillis, 0, 0);
    }

    private static Map<String, String> withRecordedBy(Map<String, String> kept, Epoch epoch) {
        for (Label label : epoch.getLabelsList()) {
            if (!label.getName().equals(Labels.RECORDED_BY)) continue;
            Map<String, String> all = new TreeMap<>(kept);
            all.put(Labels.RECORDED_BY, label.getValue());
            return all;
        }
        return kept;
    }

    private Series series(long unixMillis, int labelSet, int thread) {
        BatchHeader header = batch.header();
        Epoch epoch = header.getEpoch();
        Map<String, String> labels = Map.of();
        if (keepsLabels()) {
            labels = Labels.fromWire(epoch.getLabelsList());
            if (labelSet > 0)
                labels.putAll(Labels.fromWire(header.getLabelSets(labelSet - 1).getLabelsList()));
            if (thread != 0) labels.put(ResolverSettings.THREAD_LABEL, Integer.toUnsignedString(thread));
            labels.keySet().retainAll(keptLabels);
        }
        EventType event = batch.event();
        if (event.measure() == Measure.CPU_TIME) labels = withRecordedBy(labels, epoch);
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
                labels,
                event,
                snapshot);
    }
}
