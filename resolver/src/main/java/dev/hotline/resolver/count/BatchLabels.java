package dev.hotline.resolver.count;

import dev.hotline.model.SampleSelection;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The labels of a batch's samples, which are their process's, their own, and their thread's id, the last winning. */
final class BatchLabels {
    private final Batch batch;
    private final Set<String> kept;
    private final Set<String> keptOfCpuTime;
    private final Map<List<Label>, Integer> numbersByKept = new HashMap<>();
    // For each label set and each process, a number that is the same for those with the same kept labels.
    private int[] setNumbers = {};
    private int[] processNumbers = {};

    BatchLabels(Batch batch, Set<String> keptLabels) {
        this.batch = batch;
        kept = new HashSet<>(keptLabels);
        kept.add(Labels.DEOPT_REASON);
        keptOfCpuTime = new HashSet<>(kept);
        keptOfCpuTime.add(Labels.RECORDED_BY);
    }

    boolean keepsThreads() {
        return kept.contains(SampleSelection.THREAD);
    }

    /** Call once for each batch. Returns whether its samples differ in their kept labels. Most differ only in others, such as a trace's id. */
    boolean numberKeptSets() {
        List<BatchHeader.LabelSet> sets = batch.header().getLabelSetsList();
        if (setNumbers.length <= sets.size()) setNumbers = new int[2 * sets.size() + 1];
        if (processNumbers.length <= batch.processCount()) processNumbers = new int[2 * batch.processCount() + 1];
        numbersByKept.clear();
        for (int set = 1; set <= sets.size(); set++)
            setNumbers[set] = numberOf(sets.get(set - 1).getLabelsList(), kept);
        if (batch.processCount() > 0) {
            Set<String> names = keptOfProcess();
            for (int process = 0; process <= batch.processCount(); process++)
                processNumbers[process] = numberOf(batch.labelsOf(process), names);
        }
        return !numbersByKept.isEmpty() || keepsThreads();
    }

    private int numberOf(List<Label> labels, Set<String> names) {
        List<Label> own = new ArrayList<>(0);
        for (Label label : labels) {
            if (names.contains(label.getName())) own.add(label);
        }
        return own.isEmpty() ? 0 : numbersByKept.computeIfAbsent(own, _ -> numbersByKept.size() + 1);
    }

    private Set<String> keptOfProcess() {
        return batch.event().measure() == Measure.CPU_TIME ? keptOfCpuTime : kept;
    }

    int keptNumberOf(int sample) {
        return setNumbers[batch.labelSet(sample)];
    }

    /** Only for a batch that names processes. */
    int keptNumberOfProcess(int process) {
        return processNumbers[process];
    }

    /** {@code labelSet} and {@code thread} are 0 for none. */
    Map<String, String> all(int process, int labelSet, int thread) {
        Map<String, String> labels = Labels.fromWire(batch.labelsOf(process));
        if (labelSet > 0)
            labels.putAll(
                    Labels.fromWire(batch.header().getLabelSets(labelSet - 1).getLabelsList()));
        if (thread != 0) labels.put(SampleSelection.THREAD, Integer.toUnsignedString(thread));
        return labels;
    }

    /** Those that a series has. */
    Map<String, String> kept(int process, int labelSet, int thread) {
        Map<String, String> labels = all(process, labelSet, thread);
        labels.keySet().retainAll(kept);
        if (batch.event().measure() != Measure.CPU_TIME) return labels;
        for (Label label : batch.labelsOf(process)) {
            if (label.getName().equals(Labels.RECORDED_BY)) labels.put(Labels.RECORDED_BY, label.getValue());
        }
        return labels;
    }
}
