package dev.hotline.formats.imported;

import dev.hotline.protocol.wire.Label;
import java.util.AbstractMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A sample's labels as a batch has them: within their limits, and in the order of their names. */
public final class SampleLabels extends AbstractMap<String, String> {
    public final List<Label> wire;

    SampleLabels(List<Label> wire) {
        this.wire = wire;
    }

    @Override
    public int size() {
        return wire.size();
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        Set<Entry<String, String>> entries = new LinkedHashSet<>();
        for (Label label : wire) entries.add(Map.entry(label.getName(), label.getValue()));
        return entries;
    }
}
