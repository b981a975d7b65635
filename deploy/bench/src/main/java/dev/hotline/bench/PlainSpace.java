package dev.hotline.bench;

import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.wire.CodeEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A process's code in {@link TreeMap}s. It takes loads, and mappings that lie within or beside earlier ones. */
final class PlainSpace {
    private record Loaded(long timeNanos, long address, long sizeBytes, PlainTable table) {
        boolean holds(long at, long atNanos) {
            return timeNanos <= atNanos && Long.compareUnsigned(at - address, sizeBytes) < 0;
        }
    }

    private record Dead(Loaded entry, long endNanos) {}

    private record Mapped(
            CodeEvent event, MappedModule module, @Nullable PlainTable table, long baseAddress) {}

    private static final List<Site> NO_CODE = List.of(Site.unresolved(Reason.NO_CODE_AT_ADDRESS));

    private final NavigableMap<Long, Loaded> live = new TreeMap<>();
    private final List<Dead> dead = new ArrayList<>();
    private final NavigableMap<Long, Mapped> mappings = new TreeMap<>();

    void load(CodeEvent event, PlainTable table) {
        long end = event.getAddress() + event.getSizeBytes();
        for (Map.Entry<Long, Loaded> old = live.lowerEntry(end);
                old != null && old.getKey() + old.getValue().sizeBytes > event.getAddress();
                old = live.lowerEntry(end)) {
            live.remove(old.getKey());
            dead.add(new Dead(old.getValue(), event.getTimeNanos()));
        }
        live.put(event.getAddress(), new Loaded(event.getTimeNanos(), event.getAddress(), event.getSizeBytes(), table));
    }

    void map(CodeEvent event, @Nullable PlainTable table, long baseAddress) {
        long end = event.getAddress() + event.getSizeBytes();
        Map.Entry<Long, Mapped> around = mappings.floorEntry(end);
        mappings.keySet().removeIf(start -> covers(event, start));
        if (around != null && covers(around.getValue().event, end)) mappings.put(end, around.getValue());
        mappings.put(event.getAddress(), new Mapped(event, moduleOf(event), table, baseAddress));
    }

    /** Innermost first. */
    List<Site> chainAt(long address, long timeNanos) {
        Map.Entry<Long, Loaded> floor = live.floorEntry(address);
        if (floor != null && floor.getValue().holds(address, timeNanos))
            return floor.getValue().table.chainAt(address - floor.getKey());
        for (Dead old : dead.reversed()) {
            if (old.endNanos <= timeNanos) break;
            if (old.entry.holds(address, timeNanos)) return old.entry.table.chainAt(address - old.entry.address);
        }
        Map.Entry<Long, Mapped> below = mappings.floorEntry(address);
        if (below == null
                || !covers(below.getValue().event, address)
                || below.getValue().module.path() == null) return NO_CODE;
        Mapped mapping = below.getValue();
        long offset = address
                - mapping.event.getAddress()
                + mapping.event.getMapping().getModuleOffset();
        List<Site> chain = mapping.table == null ? List.of() : mapping.table.chainAt(offset - mapping.baseAddress);
        return chain.isEmpty() ? List.of(Site.inModule(mapping.module, offset, null)) : chain;
    }

    static boolean covers(CodeEvent event, long address) {
        return Long.compareUnsigned(address - event.getAddress(), event.getSizeBytes()) < 0;
    }

    static MappedModule moduleOf(CodeEvent event) {
        CodeEvent.Mapping mapping = event.getMapping();
        return mapping.getModule().isEmpty()
                ? MappedModule.ANONYMOUS
                : new MappedModule(
                        mapping.getModule(),
                        mapping.getBuildId().isEmpty() ? null : mapping.getBuildId(),
                        Kind.ofWireNumber(mapping.getKindValue()));
    }
}
