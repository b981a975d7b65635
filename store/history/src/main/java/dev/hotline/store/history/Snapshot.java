package dev.hotline.store.history;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.EventType;
import dev.hotline.protocol.Labels;
import dev.hotline.store.profile.blend.Views;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The history as it was at one moment, for one query on one thread. */
public final class Snapshot implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final String MAY_DIFFER =
            " These counts are the latest, and may differ from those beside them until you refresh.";

    /** The default event comes first. */
    public record Choices(List<EventType> events, List<Seen> versions, SortedMap<String, SortedSet<String>> labels) {}

    private final Sql sql;
    /** Sites are looked up while rows stream from the other connection. */
    private final Sql siteSql;

    private final SitePages sites;
    private final LateSymbols symbols;
    private final Set<String> notices = new LinkedHashSet<>();

    private final long openingId;
    private final @Nullable Bookmark bookmark;

    Snapshot(Sql root, SitePages sites, LateSymbols symbols, long openingId, @Nullable Bookmark bookmark) {
        this.openingId = openingId;
        this.bookmark = bookmark;
        this.sites = sites;
        this.symbols = symbols;
        sql = root.another(PATIENCE);
        siteSql = root.another(PATIENCE);
        sql.begin();
    }

    /** For reading this snapshot again. */
    public Bookmark bookmark(Instant now) {
        return new Bookmark(openingId, now.truncatedTo(ChronoUnit.MILLIS), state());
    }

    /** How far the rows that are read had been written and rolled up. */
    private State state() {
        if (bookmark == null) return State.read(sql);
        if (bookmark.openingId == openingId) return bookmark.state;
        notices.add("The server has restarted since the snapshot was taken, or another one answers." + MAY_DIFFER);
        return State.read(sql);
    }

    private Span spanOf(Selection selection) {
        Span span = Span.of(selection.from(), selection.to(), state());
        if (bookmark == null) return span;
        State latest = State.read(sql);
        if (span.isStillKept(sql, latest)) return span;
        notices.add("The history has dropped a part of this time range since the snapshot was taken." + MAY_DIFFER);
        return Span.of(selection.from(), selection.to(), latest);
    }

    /** By name. */
    public List<Seen> services() {
        return sql.list(
                """
                SELECT service, min(first), max(last) FROM series
                JOIN (SELECT series, min(minute) AS first, max(minute) AS last FROM totals WHERE batch <= ?
                  GROUP BY series) ON id = series
                GROUP BY service ORDER BY service""",
                row -> new Seen(row.getString(1), Minutes.startOf(row.getInt(2)), Minutes.startOf(row.getInt(3) + 1)),
                state().batch());
    }

    /** All that the selection's service has in its time range. */
    public Choices choices(Selection selection) {
        List<StoredSeries> all = StoredSeries.allOf(sql, selection.service(), spanOf(selection));
        SortedMap<String, SortedSet<String>> labels = new TreeMap<>();
        all.forEach(series -> series.labels()
                .forEach((name, value) ->
                        labels.computeIfAbsent(name, _ -> new TreeSet<>()).add(value)));
        labels.remove(Labels.DEOPT_REASON);
        return new Choices(
                Views.of(all.stream().map(StoredSeries::event).toList()), StoredSeries.versionsOf(all), labels);
    }

    public Selected select(Selection selection) {
        Span span = spanOf(selection);
        List<StoredSeries> all = StoredSeries.allOf(sql, selection.service(), span);
        selection.labels().forEach((name, value) -> {
            if (!value.isEmpty()
                    && !all.isEmpty()
                    && all.stream().noneMatch(series -> series.labels().containsKey(name)))
                notices.add("No counts in the time range have the label " + name
                        + ". Resolvers keep only the labels that `--keep-label` names.");
        });
        List<StoredSeries> matching = all.stream()
                .filter(series -> selection.has(series.version().name(), series.labels()))
                .toList();
        EventType event = viewOf(selection, matching);
        if (event != null
                && (span.from() != Minutes.at(selection.from()) || span.to() != Minutes.atOrAfter(selection.to()))) {
            notices.add("Before " + Minutes.startOf(span.state().minutesFrom())
                    + " the history has only whole hours, so the time range is widened.");
        }
        List<StoredSeries> selected = matching.stream()
                .filter(series -> event != null && Views.takesIn(event, series.event()))
                .toList();
        StoredView view = new StoredView(
                sql, span, selection.service(), requireNonNullElse(event, EventType.implied("", "")), selected, all);
        notices.addAll(view.heading.notes());
        return new Selected(
                sql,
                selection,
                span,
                view,
                selected,
                () -> new ProfileReader(
                        sql,
                        (book, id) -> sites.get(siteSql, book, id),
                        found -> symbols.chainsOf(found, notices::add)));
    }

    /** Where counts of one name have changed their measure, as with an upgrade, it is that of the newest. */
    private @Nullable EventType viewOf(Selection selection, List<StoredSeries> matching) {
        List<EventType> wanted = Views.of(
                        matching.stream().map(StoredSeries::event).toList())
                .stream()
                .filter(selection::has)
                .toList();
        if (wanted.isEmpty()) return null;
        EventType first = wanted.getFirst();
        List<EventType> namesakes = wanted.stream()
                .filter(view -> view.name().equals(first.name()) && view.unit().equals(first.unit()))
                .toList();
        if (namesakes.size() == 1) return first;
        EventType newest = matching.stream()
                .sorted(Comparator.comparing(
                                (StoredSeries series) -> series.version().last())
                        .thenComparingInt(StoredSeries::id)
                        .reversed())
                .flatMap(series -> namesakes.stream().filter(view -> Views.takesIn(view, series.event())))
                .findFirst()
                .orElseThrow();
        for (EventType other : namesakes) {
            if (!other.equals(newest))
                notices.add("The time range also has counts of " + other.name() + " with the measure `"
                        + other.measure().label() + "`. Choose that measure to see them.");
        }
        return newest;
    }

    /** What the reader should know of the answers so far. More may be added. */
    public Set<String> notices() {
        return notices;
    }

    @Override
    public void close() {
        try (sql) {
            siteSql.close();
        }
    }
}
