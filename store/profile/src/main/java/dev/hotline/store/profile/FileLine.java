package dev.hotline.store.profile;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The counts of one line of a file, over all its functions.
 *
 * @param all with no line for the file's samples that have none
 * @param columns in order, each with the end of its hottest expression if that is known
 * @param tiers the most charged first
 * @param functions the most charged first
 */
public record FileLine(Row all, List<Row> columns, List<Row> tiers, List<Row> functions) {
    /** In order, with the samples that have no line last. */
    public static List<FileLine> allOf(EventProfile event, String file) {
        Predicate<Site> isInFile = site -> file.equals(site.position().file());
        UnaryOperator<Site> keyOfColumn = site -> keyOf(site, site.position().column());
        Map<Site, Position.End> ends = event.hottestEnds(isInFile, keyOfColumn);
        Map<Optional<Integer>, List<Row>> columns =
                byLine(event.rows(isInFile.and(site -> site.position().column() != null), keyOfColumn).stream()
                        .map(row -> withEnd(row, ends.get(keyOfColumn.apply(row.site()))))
                        .sorted(Comparator.comparing(Row::site, Row.BY_PLACE)));
        Map<Optional<Integer>, List<Row>> tiers =
                byLine(event.rows(isInFile, site -> keyOf(site, null).withCode(site.kind(), site.tier())).stream());
        Map<Optional<Integer>, List<Row>> functions = byLine(event.rows(isInFile, FileLine::keyOfFunction).stream());
        return event.rows(isInFile, site -> keyOf(site, null)).stream()
                .sorted(Comparator.comparing(Row::site, Row.BY_PLACE))
                .map(row -> new FileLine(
                        row,
                        columns.getOrDefault(lineOf(row), List.of()),
                        tiers.getOrDefault(lineOf(row), List.of()),
                        functions.getOrDefault(lineOf(row), List.of())))
                .toList();
    }

    private static Row withEnd(Row row, Position.@Nullable End end) {
        return new Row(row.site().withPosition(row.site().position().withEnd(end)), row.deoptReason(), row.counts());
    }

    private static Site keyOf(Site site, @Nullable Integer column) {
        return Site.NOWHERE.withPosition(Position.at(
                SourceFunction.UNKNOWN, site.position().file(), site.position().line(), column));
    }

    private static Site keyOfFunction(Site site) {
        Position at = site.position();
        return Site.NOWHERE.withPosition(Position.at(at.function(), at.file(), at.line(), null));
    }

    private static Map<Optional<Integer>, List<Row>> byLine(Stream<Row> rows) {
        return rows.collect(Collectors.groupingBy(FileLine::lineOf));
    }

    private static Optional<Integer> lineOf(Row row) {
        return Optional.ofNullable(row.site().position().line());
    }
}
