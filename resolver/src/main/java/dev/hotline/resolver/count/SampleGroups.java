package dev.hotline.resolver.count;

import dev.hotline.model.EventType;
import dev.hotline.model.SampleSelection;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.settings.ResolverSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Sorts a batch's samples by the series that they count in. Most batches have one, or two where a minute ends. */
final class SampleGroups {

    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    private static final int LABEL_SET_BITS = 17;

    private final Batch batch;
    private final BatchLabels labels;
    private final @Nullable SampleSelection selection;
    private final Map<Long, Boolean> selectedByLabels = new HashMap<>();
    private final Long2LongHashMap groupByKey = new Long2LongHashMap(-1);
    private final Long2LongHashMap numberByTimeAndLabels = new Long2LongHashMap(-1);
    private final Long2LongHashMap numberByAllButProcess = new Long2LongHashMap(-1);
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
        boolean isOfSnapshots = batch.event().measure().isOfSnapshots();
        boolean hasProcesses = batch.processCount() > 0;
        stepNanos = NANOS_PER_MILLI * (isOfSnapshots ? 1 : Series.WINDOW_MILLIS);
        long firstStep = stepAt(batch.firstNanos());
        boolean labelsDiffer = labels.numberKeptSets() || (isOfSnapshots && hasProcesses);
        if (!labelsDiffer && selection == null && firstStep == stepAt(batch.lastNanos())) {
            for (int sample = 0; sample < count; sample++) samples[sample] = sample;
            groupEnds.addInt(count);
            return;
        }
        groupByKey.clear();
        numberByTimeAndLabels.clear();
        numberByAllButProcess.clear();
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
            if (hasProcesses)
                key = numberOf(key, numberByAllButProcess) << Integer.SIZE
                        | (isOfSnapshots ? batch.process(sample) : labels.keptNumberOfProcess(batch.process(sample)));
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
        if (!wanted.hasTime(unixMillisOf(sample))) return false;
        int process = batch.process(sample);
        int labelSet = batch.labelSet(sample);
        int thread = batch.thread(sample);
        long key = ((long) process << LABEL_SET_BITS | labelSet) << Integer.SIZE | Integer.toUnsignedLong(thread);
        return batch.event().measure().isOfSnapshots()
                || selectedByLabels.computeIfAbsent(key, _ -> wanted.hasLabels(labels.all(process, labelSet, thread)));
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

    Series seriesOf(int sample) {
        return series(
                unixMillisAt(batch.timeNanos(sample)),
                batch.process(sample),
                batch.labelSet(sample),
                batch.thread(sample));
    }

    long firstUnixMillis() {
        return unixMillisAt(batch.firstNanos());
    }

    /** With no labels of a sample's. */
    Series seriesOfProcess(long unixMillis) {
        return series(unixMillis, 0, 0, 0);
    }

    private Series series(long unixMillis, int process, int labelSet, int thread) {
        Epoch epoch = batch.header().getEpoch();
        EventType event = batch.event();
        // A profile that is sent twice is two snapshots. A salted one stays one, even if its epoch ends amid it.
        int salt = batch.snapshotSaltOf(process);
        SnapshotId snapshot = event.measure().isOfSnapshots()
                ? SnapshotId.of(
                        Labels.senderOf(Labels.fromWire(batch.labelsOf(process))),
                        unixMillis,
                        salt != 0 ? salt : Long.hashCode(epoch.getIdHigh() ^ epoch.getIdLow()))
                : null;
        return new Series(
                unixMillis - unixMillis % Series.WINDOW_MILLIS,
                epoch.getService(),
                epoch.getVersion(),
                labels.kept(process, labelSet, thread),
                event,
                snapshot);
    }
}
