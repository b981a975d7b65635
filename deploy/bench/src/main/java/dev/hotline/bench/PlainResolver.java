package dev.hotline.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Charging;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The baseline: a resolver as one would first write it, with generated protobuf objects, {@link TreeMap}s to look up each
 * frame of each stack, and {@link HashMap}s to count. It shares equal tables, and keeps to a stack budget.
 */
final class PlainResolver {
    private static final class Tally {
        long self;
        long charged;
        long total;
        long selfWeight;
        long chargedWeight;
        long totalWeight;
        final Charging charging;

        Tally(Site site) {
            charging = Charging.of(site);
        }
    }

    private static final class Window {
        final Map<Site, Tally> tallies = new HashMap<>();
        final PlainTree tree = new PlainTree();
    }

    private final Map<String, NativeTable> symbols = new HashMap<>();
    private final Set<String> keptLabels;
    private final long stackBudget;
    private final Map<Epoch, PlainSpace> processes = new HashMap<>();
    private final Map<Object, PlainTable> tables = new HashMap<>();
    private final Map<Series, Window> windows = new HashMap<>();
    private final Map<Series, Long> samplesSeen = new HashMap<>();

    PlainResolver(List<NativeTable> nativeTables, Set<String> keptLabels, long stackBudget) {
        this.keptLabels = keptLabels;
        nativeTables.forEach(table -> symbols.put(table.info().getBuildId(), table));
        this.stackBudget = stackBudget;
    }

    void addCode(byte[] record) throws InvalidProtocolBufferException {
        CodeRecord code = CodeRecord.parseFrom(record);
        PlainSpace process = processes.computeIfAbsent(code.getEpoch(), _ -> new PlainSpace());
        for (CodeEvent event : code.getEventsList()) {
            if (event.hasLoad()) process.load(event, tableOf(event.getLoad()));
            else map(process, event);
        }
    }

    private PlainTable tableOf(CodeEvent.Load load) {
        Kind kind = Kind.ofWireNumber(load.getKindValue());
        String tier = load.getTier().isEmpty() ? null : load.getTier();
        return tables.computeIfAbsent(
                load, _ -> new PlainTable(load.getTable(), at -> Site.resolved(at, kind, tier, load.getUncertain())));
    }

    private void map(PlainSpace process, CodeEvent event) {
        MappedModule module = PlainSpace.moduleOf(event);
        NativeTable table = symbols.get(module.buildId());
        if (table == null) {
            process.map(event, null, 0);
            return;
        }
        Function<Position, Site> toSite =
                at -> new Site(at, module.kind(), null, false, module.path(), null, null, null);
        process.map(
                event,
                tables.computeIfAbsent(module, _ -> new PlainTable(table.wireTable(), toSite)),
                Math.max(0, table.info().getBaseAddress()));
    }

    PlainSpace spaceOf(SampleBatch batch) {
        return requireNonNull(processes.get(batch.getHeader().getEpoch()));
    }

    void countBatch(byte[] record) throws InvalidProtocolBufferException {
        SampleBatch batch = SampleBatch.parseFrom(record);
        BatchHeader header = batch.getHeader();
        Epoch epoch = header.getEpoch();
        PlainSpace process = spaceOf(batch);
        Map<String, String> labels = Labels.fromWire(epoch.getLabelsList());
        labels.keySet().retainAll(keptLabels);
        for (PlainStack stack : PlainStack.allOf(batch)) {
            long wallMillis = (stack.timeNanos() - epoch.getMonotonicNanos() + epoch.getWallNanos()) / 1_000_000;
            Series series = new Series(
                    wallMillis - wallMillis % Series.WINDOW_MILLIS,
                    epoch.getService(),
                    epoch.getVersion(),
                    labels,
                    EventType.implied(header.getEvent(), header.getUnit()));
            Window window = windows.computeIfAbsent(series, _ -> new Window());
            List<List<Site>> chains = new ArrayList<>();
            for (long address : stack.addresses()) chains.add(process.chainAt(address, stack.timeNanos()));
            count(chains, stack.weight(), window.tallies);
            window.tree.add(chains, stack.weight(), 1 + samplesSeen.merge(series, 1L, Long::sum) / stackBudget);
        }
    }

    private static void count(List<List<Site>> chains, long weight, Map<Site, Tally> tallies) {
        Set<Tally> seen = new HashSet<>();
        Tally self = null;
        Tally charged = null;
        Tally outsideSystem = null;
        for (List<Site> chain : chains) {
            for (Site site : chain) {
                Tally tally = tallies.computeIfAbsent(site, Tally::new);
                if (self == null) self = tally;
                if (charged == null && tally.charging == Charging.PROGRAM) charged = tally;
                if (outsideSystem == null && tally.charging != Charging.SYSTEM) outsideSystem = tally;
                if (!seen.add(tally)) continue;
                tally.total++;
                tally.totalWeight += weight;
            }
        }
        requireNonNull(self).self++;
        self.selfWeight += weight;
        if (charged == null && outsideSystem != null && outsideSystem.charging == Charging.NATIVE)
            charged = outsideSystem;
        requireNonNullElse(charged, self).charged++;
        requireNonNullElse(charged, self).chargedWeight += weight;
    }

    void flush(CountSink sink) {
        windows.forEach((series, window) -> {
            window.tallies.forEach((site, tally) -> sink.line(new LineRow(
                    series,
                    site,
                    new Counts(
                            tally.self,
                            tally.charged,
                            tally.total,
                            tally.selfWeight,
                            tally.chargedWeight,
                            tally.totalWeight))));
            sink.stacks(series, window.tree.numbered());
        });
        windows.clear();
    }
}
