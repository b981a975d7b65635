package dev.hotline.store.profile.kafka;

import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.List;
import java.util.function.Predicate;

/** Passes on what is wanted. */
public final class FilteredSink implements CountSink {
    private final CountSink sink;
    private final Predicate<SinkReader.Origin> wanted;
    boolean passedAny;

    public FilteredSink(CountSink sink, Predicate<SinkReader.Origin> wanted) {
        this.wanted = wanted;
        this.sink = sink;
    }

    private boolean passes(SinkReader.Origin origin) {
        boolean passes = wanted.test(origin);
        passedAny |= passes;
        return passes;
    }

    @Override
    public void line(LineRow row) {
        if (passes(SinkReader.Origin.of(row.series()))) sink.line(row);
        else sink.filteredOut(row);
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        if (passes(SinkReader.Origin.of(series))) sink.stacks(series, stacks);
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        if (passes(SinkReader.Origin.of(series))) sink.coverage(series, processes);
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        if (passes(SinkReader.Origin.of(series))) sink.provenance(series, sources);
    }

    @Override
    public void vmProfile(MethodProfile method) {
        if (passes(SinkReader.Origin.of(method))) sink.vmProfile(method);
    }
}
