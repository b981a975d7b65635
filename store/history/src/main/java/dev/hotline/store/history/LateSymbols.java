package dev.hotline.store.history;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.protocol.wire.SymbolsEntry;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.symbols.TableSource;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Gives lines to native frames whose symbols were published after they were counted. For any thread. */
public final class LateSymbols {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private record Fetch(NativeTableInfo info, Future<MemorySegment> table) {}

    private final TableSource source;
    /** Tables are on the heap, and their size is not known before they are read. */
    private final Cache<SymbolsEntry, Future<MemorySegment>> tables = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 4 / 1024)
            .weigher((SymbolsEntry entry, Future<MemorySegment> _) ->
                    1 + (entry.getTable().getSizeBytes() >>> 9))
            .expireAfterAccess(Duration.ofHours(1))
            .build();

    public LateSymbols(TableSource source) {
        this.source = source;
    }

    /** For each site that now has a position, that and then each call that it was inlined into. */
    Map<Site, List<Site>> chainsOf(List<Site> sites, Consumer<String> notices) {
        Map<String, List<Site>> byBuildId = new TreeMap<>();
        for (Site site : sites) {
            if (site.reason() == Reason.NO_SYMBOLS && site.buildId() != null && site.offset() != null)
                byBuildId
                        .computeIfAbsent(site.buildId(), _ -> new ArrayList<>())
                        .add(site);
        }
        // All are asked for before any is waited for.
        Map<String, Fetch> wanted = new LinkedHashMap<>();
        for (String buildId : byBuildId.keySet()) {
            source.entriesOf(buildId).stream()
                    .findFirst()
                    .ifPresent(best ->
                            wanted.put(buildId, new Fetch(best.getTable(), tables.get(best, source::fetch))));
        }
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        Map<Site, List<Site>> chains = new HashMap<>();
        wanted.forEach((buildId, fetch) -> {
            NativeTableInfo info = fetch.info;
            try {
                Table table = new Table(fetch.table.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS), 0);
                for (Site site : byBuildId.getOrDefault(buildId, List.of())) {
                    List<Site> chain = chainOf(site, info, table);
                    if (!chain.isEmpty()) chains.put(site, chain);
                }
            } catch (TimeoutException e) {
                notices.accept(
                        "The symbols of " + info.getFileName() + " are still being read. Reload to see its lines.");
            } catch (ExecutionException e) {
                notices.accept("The symbols of " + info.getFileName() + " cannot be used: "
                        + Objects.requireNonNullElse(e.getCause(), e).getMessage());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        return chains;
    }

    private static List<Site> chainOf(Site site, NativeTableInfo info, Table table) {
        OptionalLong shift = NativeTable.shiftOf(info, site.mapping());
        List<Site> chain = new ArrayList<>();
        if (shift.isEmpty()) return chain;
        for (int at = table.positionAt(Objects.requireNonNull(site.offset()) + shift.getAsLong());
                at != Table.NOT_INLINED;
                at = table.inlinedInto(at)) {
            chain.add(new Site(table.position(at), site.kind(), null, false, site.module(), null, null, null)
                    .in(site.group()));
        }
        return chain;
    }
}
