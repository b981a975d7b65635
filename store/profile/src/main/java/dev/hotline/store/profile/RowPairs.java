package dev.hotline.store.profile;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Pairs the rows of two profiles, and says of each pair of lines how sure it is. */
final class RowPairs {
    enum Match {
        /** By one version, by the texts, or for lack of any line to get wrong. One side may have no samples there. */
        SURE,
        EDITED,
        /** By the distance from the function's start, in programs that may or may not differ. */
        GUESSED,
        /** The line or its function has no counterpart. */
        UNPAIRED,
        /** The programs differ, and nothing shows where. */
        UNKNOWN
    }

    /** {@code function} is what the pairs of one function have in common. */
    record Pair(@Nullable Row base, @Nullable Row now, Match match, Place function) {
        Site site() {
            return requireNonNull(now == null ? base : now).site();
        }

        Counts baseCounts() {
            return base == null ? Counts.ZERO : base.counts();
        }

        Counts counts() {
            return now == null ? Counts.ZERO : now.counts();
        }
    }

    private final Builds.Versions versions;
    private final Moves moves;

    /** The rows are the finest that will be paired, with the hottest first. */
    RowPairs(List<Row> base, List<Row> now, Builds builds) {
        versions = builds.versions();
        moves = new Moves(
                byPlace(base, Place::of).sequencedKeySet(),
                byPlace(now, Place::of).sequencedKeySet(),
                builds);
    }

    List<Pair> ofLines(List<Row> baseRows, List<Row> nowRows) {
        Map<Place, Row> now =
                byPlace(nowRows.stream().map(this::withoutEditedColumn).toList(), Place::of);
        Map<Place, Row> followed = new LinkedHashMap<>();
        List<Pair> pairs = new ArrayList<>();
        byPlace(baseRows, Place::of).forEach((place, row) -> {
            Place later = moves.follow(place);
            if (later != null) followed.merge(later, row, RowPairs::sum);
            else pairs.add(new Pair(row, null, unpaired(place), functionOf(row)));
        });
        followed.forEach((later, row) -> pairs.add(new Pair(row, now.remove(later), matchAt(later), functionOf(row))));
        Set<Place> inBase = pairs.stream().map(Pair::function).collect(Collectors.toSet());
        now.forEach((place, row) -> {
            Place function = Place.ofFunction(row.site());
            pairs.add(new Pair(null, row, inBase.contains(function) ? matchAt(place) : unpaired(place), function));
        });
        return pairs;
    }

    /** For rows of whole functions, or of whole files. */
    List<Pair> ofFunctions(List<Row> baseRows, List<Row> nowRows) {
        Map<Place, Row> now = byPlace(nowRows, Place::ofWhole);
        List<Pair> pairs = new ArrayList<>();
        byPlace(baseRows, Place::ofWhole).forEach((place, row) -> {
            Place later = moves.follow(place);
            pairs.add(new Pair(row, later == null ? null : now.remove(later), Match.SURE, functionOf(row)));
        });
        now.forEach((place, row) -> pairs.add(new Pair(null, row, Match.SURE, place)));
        return pairs;
    }

    private Place functionOf(Row base) {
        Place own = Place.ofFunction(base.site());
        Place later = moves.follow(own);
        // Line 0 keeps one with no counterpart apart from a later function that has taken its place.
        return later != null ? later : own.at(0, null);
    }

    private Match unpaired(Place place) {
        return place.line() == null || versions == Builds.Versions.SAME ? Match.SURE : Match.UNPAIRED;
    }

    private Match matchAt(Place later) {
        Integer line = later.line();
        MovedLines lines = moves.linesOf(later.file());
        if (line == null || versions == Builds.Versions.SAME) return Match.SURE;
        if (lines == null) return versions == Builds.Versions.DIFFERENT ? Match.UNKNOWN : Match.GUESSED;
        if (lines.earlier(line) == null) return Match.UNPAIRED;
        return lines.isEdited(line) ? Match.EDITED : Match.SURE;
    }

    private Row withoutEditedColumn(Row now) {
        Site site = now.site();
        Position at = site.position();
        if (matchAt(Place.of(site)) != Match.EDITED) return now;
        Position line = Position.at(at.function(), at.file(), at.line(), null);
        return new Row(
                new Site(line, site.kind(), site.tier(), false, site.module(), site.buildId(), null, site.reason()),
                null,
                now.counts());
    }

    /** A profile may span several builds. Their rows of one place are summed under the hottest one's site. */
    private static SequencedMap<Place, Row> byPlace(List<Row> hottestFirst, Function<Site, Place> placeOf) {
        SequencedMap<Place, Row> rows = new LinkedHashMap<>();
        for (Row row : hottestFirst) rows.merge(placeOf.apply(row.site()), row, RowPairs::sum);
        return rows;
    }

    private static Row sum(Row hotter, Row other) {
        return new Row(hotter.site(), null, hotter.counts().plus(other.counts()));
    }
}
