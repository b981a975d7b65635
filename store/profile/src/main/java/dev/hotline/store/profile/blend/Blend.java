package dev.hotline.store.profile.blend;

import dev.hotline.model.Blindspot;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How parts make one view. Times and amounts add up. A level is each sender's mean, and a sum since the start each
 * sender's latest, added over the senders.
 */
public final class Blend {
    /** Leaves room for what rounding adds, and for stacks that are read a moment before their rows. */
    private static final double MAX_SUM = 0x1p61;

    private static final int MAX_DIGITS = 12;

    private final EventType view;
    private final boolean knowsSenders;
    private final Set<Overlaps.Cell> leftOut;
    private final List<Part> taken;
    private final List<Sender> senders;
    private final boolean weighsSamples;
    private final Scale scale;
    private final List<String> blindspots;

    /**
     * @param view one of {@link Views#of}
     * @param parts all that it takes in
     * @param coverage of every cell if the view has several samplers of CPU time, and else at least that with a blind spot
     */
    public Blend(EventType view, List<Part> parts, Map<Overlaps.Cell, List<Coverage>> coverage) {
        this.view = view;
        blindspots = coverage.values().stream()
                .flatMap(List::stream)
                .map(Coverage::process)
                .filter(process -> process.containsKey(Blindspot.LABEL))
                .flatMap(process -> Blindspot.among(process).stream())
                .distinct()
                .sorted()
                .map(each -> "In some or all of these processes, " + each.advice)
                .toList();
        knowsSenders = parts.stream().anyMatch(part -> part.sender() != null && !isOfAllSenders(part));
        leftOut = view.measure() == Measure.CPU_TIME ? Overlaps.among(parts, coverage) : Set.of();
        taken = parts.stream().filter(this::takes).toList();
        senders = parts.stream()
                .filter(part -> !isOfAllSenders(part))
                .map(Part::sender)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        // A producer need not give a period. Its samples are then all that there is to go by.
        weighsSamples = !view.measure().isOfSnapshots()
                && taken.stream().allMatch(part -> part.weight() == 0)
                && taken.stream().anyMatch(part -> part.samples() > 0);
        scale = new Scale(digitsFor(Part::samples, this::snapshotsIn), digitsFor(this::weightOf, this::weightsPerUnit));
    }

    private static boolean isOfAllSenders(Part part) {
        return part.sender() != null && part.sender().id() == SnapshotId.ALL_SENDERS;
    }

    private boolean takes(Part part) {
        if (!view.measure().isOfSnapshots()) return !leftOut.contains(Overlaps.Cell.of(part));
        Sender sender = part.sender();
        // A sum over all senders already has those that are known one by one.
        return sender != null
                && !(knowsSenders && isOfAllSenders(part))
                && (view.measure() == Measure.LEVEL || part.snapshot() == sender.lastSnapshot());
    }

    private double weightOf(Part part) {
        return weighsSamples ? part.samples() : part.weight();
    }

    private double snapshotsIn(Part part) {
        return view.measure() == Measure.LEVEL && part.sender() != null
                ? part.sender().snapshotCount()
                : 1;
    }

    private double weightsPerUnit(Part part) {
        return snapshotsIn(part) * (Views.isInMillionths(part.event()) && !weighsSamples ? 1e6 : 1);
    }

    /** As many as fit if there will be fractions, and else none, or fewer if the sum is too large. */
    private int digitsFor(ToDoubleFunction<Part> amount, ToDoubleFunction<Part> divisor) {
        double sum = taken.stream()
                .mapToDouble(part -> amount.applyAsDouble(part) / divisor.applyAsDouble(part))
                .sum();
        int digits = taken.stream().anyMatch(part -> divisor.applyAsDouble(part) != 1) ? MAX_DIGITS : 0;
        while (sum * Math.pow(10, digits) > MAX_SUM) digits -= digits > 0 ? 1 : 3;
        return digits;
    }

    /** Null for a part that is left out. */
    public @Nullable Factor factorOf(Part part) {
        if (!takes(part)) return null;
        return new Factor(
                Math.pow(10, scale.sampleDigits()) / snapshotsIn(part),
                Math.pow(10, scale.weightDigits()) / weightsPerUnit(part),
                weighsSamples);
    }

    public Heading heading() {
        List<String> events = !Views.isAllCpu(view)
                ? List.of(view.name())
                : taken.stream()
                        .map(part -> part.event().name())
                        .distinct()
                        .sorted()
                        .toList();
        List<Sampler> missing = inOrder(leftOut.stream().map(Overlaps.Cell::sampler));
        EventType type = new EventType(
                events.size() == 1 ? events.getFirst() : view.name(),
                weighsSamples ? "samples" : view.unit(),
                weighsSamples ? Measure.AMOUNT : view.measure(),
                taken.stream().allMatch(part -> part.event().counted()),
                view.secondary());
        List<String> notes = new ArrayList<>(blindspots);
        for (Sampler sampler : missing) notes.add(whyLeftOut(sampler));
        if (view.measure().isOfSnapshots()) notes.addAll(aboutSenders());
        long longestPeriodNanos = taken.stream().anyMatch(part -> part.samples() > 0 && part.longestPeriodNanos() == 0)
                ? 0
                : taken.stream().mapToLong(Part::longestPeriodNanos).max().orElse(0);
        return new Heading(
                type,
                events,
                missing.stream().map(Sampler::event).distinct().toList(),
                scale,
                longestPeriodNanos,
                notes);
    }

    private static List<Sampler> inOrder(Stream<Sampler> samplers) {
        return samplers.distinct()
                .sorted(Comparator.comparing(Sampler::toString))
                .toList();
    }

    private String whyLeftOut(Sampler missing) {
        List<Sampler> shown = inOrder(taken.stream().map(Part::sampler));
        boolean sharesEvent = shown.stream()
                .anyMatch(other -> !other.equals(missing) && other.event().equals(missing.event()));
        return missing + " is left out" + (shown.contains(missing) ? " in the hours where" : ", since")
                + " it may have sampled the same work as "
                + shown.stream()
                        .filter(other -> !other.equals(missing))
                        .map(Sampler::toString)
                        .collect(Collectors.joining(" or "))
                + (sharesEvent
                        ? ". Choose the label " + Labels.RECORDED_BY + "=" + missing.recordedBy()
                        : ". Choose it as the event")
                + " to see it alone.";
    }

    private List<String> aboutSenders() {

        if (!knowsSenders) {
            return List.of(
                    "These counts name no senders, so each minute's sum stands for one snapshot, and this is their mean.");
        }
        long snapshots = senders.stream().mapToLong(Sender::snapshotCount).sum();
        List<String> notes = new ArrayList<>();
        String apart = " Senders are told apart by their labels, or by their address if a post has none.";
        String of =
                senders.size() == 1 ? "one sender's " : "the sum over " + senders.size() + " senders of each one's ";
        if (view.measure() == Measure.SINCE_START)
            notes.add("This is " + of + "latest sum since its start, and not what happened in a time range."
                    + (snapshots > 1 ? apart : ""));
        else if (snapshots > 1) notes.add("This is " + of + "mean, from " + snapshots + " snapshots." + apart);
        return notes;
    }
}
