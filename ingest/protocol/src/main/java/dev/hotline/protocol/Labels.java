package dev.hotline.protocol;

import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/** Labels between their wire form and a sorted map, and their limits. */
public final class Labels {
    /** Why a method was deoptimized. For the event of deoptimizations, every resolver keeps this label. */
    public static final String DEOPT_REASON = "deopt_reason";

    /** Tells apart samplers whose events have one name. For CPU time, every resolver keeps this label of a process. */
    public static final String RECORDED_BY = "recorded_by";

    public static final String TRACE_ID = "trace_id";
    public static final String SPAN_ID = "span_id";

    private Labels() {}

    /** Shortens a name or a value that is too long. */
    public static String clip(String text) {
        return Limits.clip(text, Limits.MAX_LABEL_CHARS);
    }

    public static List<Label> toWire(Map<String, String> labels) {
        List<Label> wire = new ArrayList<>();
        new TreeMap<>(labels).forEach((name, value) -> wire.add(toWire(name, value)));
        return wire;
    }

    public static Label toWire(String name, String value) {
        return Label.newBuilder().setName(name).setValue(value).build();
    }

    public static SortedMap<String, String> fromWire(List<Label> wire) {
        SortedMap<String, String> labels = new TreeMap<>();
        wire.forEach(label -> labels.put(label.getName(), label.getValue()));
        return labels;
    }

    public static void check(List<Label> labels) throws BadRecordException {
        if (labels.size() > Limits.MAX_LABELS) {
            throw new BadRecordException("there are " + labels.size() + " labels; the limit is " + Limits.MAX_LABELS);
        }
        for (Label label : labels) {
            BadRecordException.checkLength("a label's name", label.getName(), Limits.MAX_LABEL_CHARS);
            BadRecordException.checkLength("a label's value", label.getValue(), Limits.MAX_LABEL_CHARS);
        }
    }

    public static void check(Epoch epoch) throws BadRecordException {
        if (epoch.getService().isEmpty()) throw new BadRecordException("the service has no name");
        BadRecordException.checkLength("the service", epoch.getService(), Limits.MAX_LABEL_CHARS);
        BadRecordException.checkLength("the version", epoch.getVersion(), Limits.MAX_LABEL_CHARS);
        check(epoch.getLabelsList());
    }

    /** The sender of a process's snapshots. It is the same for equal labels, in any order and in every resolver. */
    public static long senderOf(Map<String, String> processLabels) {
        byte[] text =
                Epoch.newBuilder().addAllLabels(toWire(processLabels)).build().toByteArray();
        return UUID.nameUUIDFromBytes(text).getLeastSignificantBits();
    }
}
