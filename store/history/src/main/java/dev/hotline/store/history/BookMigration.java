package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.blend.Factor;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** Moves the rows and trees of schema 2, whose sites are numbered in a book for each service and day, into the tables of schema 3. */
final class BookMigration {
    private record Book(int id, int day) {}

    private final Sql sql;
    private final Appenders appenders;
    private final SiteCatalog catalog;
    private final Map<Integer, Book> booksBySeries = new HashMap<>();

    /** By their old numbers. */
    private final Map<Book, List<SiteCatalog.Entry>> openBooks = new HashMap<>();

    private BookMigration(Sql sql) {
        this.sql = sql;
        appenders = new Appenders(sql);
        catalog = new SiteCatalog(appenders);
    }

    /** In the open transaction. */
    static void run(Sql sql, Consumer<String> progress) {
        sql.attempt(() -> new BookMigration(sql).moveAll(progress));
        for (String table :
                List.of("book_sites", "book_minute_lines", "book_hour_lines", "book_minute_trees", "book_hour_trees"))
            sql.run("DROP TABLE " + table);
        sql.run("ALTER TABLE series DROP COLUMN book");
    }

    private void moveAll(Consumer<String> progress) throws SQLException {
        sql.forEach(
                "SELECT id, book, day FROM series",
                row -> booksBySeries.put(row.getInt(1), new Book(row.getInt(2), row.getInt(3))));
        for (int day : sql.list("SELECT DISTINCT day FROM series ORDER BY day", row -> row.getInt(1))) {
            progress.accept("Upgrading the history of " + LocalDate.ofEpochDay(day / Minutes.DAY)
                    + ". If this is stopped, nothing has changed, and it starts over.");
            sql.run("""
                    CREATE TABLE renumbered (book INTEGER, number INTEGER, id BIGINT,
                      of_summary BIGINT, of_module BIGINT, of_package BIGINT, of_position BIGINT)""");
            for (Book book : Set.copyOf(booksBySeries.values())) {
                if (book.day == day) open(book);
            }
            appenders.finish();
            for (String grain : List.of("hour", "minute")) {
                // An hour at a time, so that rows stay in order of time, which lets queries skip blocks.
                for (int hour = day; hour < day + Minutes.DAY; hour += Minutes.HOUR) moveHour(grain, hour);
            }
            sql.run("DROP TABLE renumbered");
            openBooks.clear();
            catalog.forgetIfFull();
        }
    }

    private void open(Book book) throws SQLException {
        List<Site> sites = new ArrayList<>();
        SiteRows.forEach(sql, "book_sites WHERE book = ? ORDER BY id", (_, site) -> sites.add(site), book.id);
        List<SiteCatalog.Entry> entries = new ArrayList<>();
        for (Site site : sites) {
            SiteCatalog.Entry entry = catalog.store(site, book.day);
            DuckDBAppender row = appenders
                    .of("renumbered")
                    .beginRow()
                    .append(book.id)
                    .append(entries.size())
                    .append(entry.id);
            row.append(entry.ofSummary.id).append(entry.ofModule.id).append(entry.ofPackage.id);
            row.append(catalog.store(Grouping.POSITION.keyOf(site), book.day).id)
                    .endRow();
            entries.add(entry);
        }
        openBooks.put(book, entries);
    }

    private void moveHour(String grain, int hour) throws SQLException {
        String inHour = " WHERE minute >= " + hour + " AND minute < " + (hour + Minutes.HOUR);
        List<Integer> minutes =
                sql.list("SELECT DISTINCT minute FROM book_" + grain + "_lines" + inHour, row -> row.getInt(1));
        if (!minutes.isEmpty()) moveLines(grain, inHour);
        for (int minute : sql.list(
                "SELECT DISTINCT minute FROM book_" + grain + "_trees" + inHour + " ORDER BY 1",
                row -> row.getInt(1))) {
            // No row can be appended while others stream.
            List<Map.Entry<TreeRows.Key, byte[]>> trees = new ArrayList<>();
            TreeRows.forEach(
                    sql,
                    "book_" + grain + "_trees WHERE minute = " + minute,
                    (key, tree) -> trees.add(Map.entry(key, tree)));
            for (Map.Entry<TreeRows.Key, byte[]> tree : trees) moveTree(grain, tree.getKey(), tree.getValue());
        }
        appenders.finish();
    }

    /** The outlines are those that {@link OutlineSums} would make. In SQL, a large history takes minutes and not hours. */
    private void moveLines(String grain, String inHour) {
        String rows = " FROM book_" + grain
                + "_lines AS old JOIN renumbered ON old.book = renumbered.book AND site = number" + inHour;
        sql.run("INSERT INTO " + grain + "_lines SELECT minute, batch, series, id, "
                + String.join(", ", CountColumns.NAMES) + ", snapshot" + rows);
        Map.of(
                        Outline.SUMMARY,
                        "of_summary",
                        Outline.MODULE,
                        "of_module",
                        Outline.PACKAGE,
                        "of_package",
                        Outline.HOT_LINE,
                        "of_position")
                .forEach((outline, site) -> sql.run("INSERT INTO " + grain + "_outlines SELECT minute, batch, series, "
                        + outline.code + ", " + site + ", "
                        + CountColumns.NAMES.stream()
                                .map(name -> name.startsWith("total") ? "0" : CountColumns.sumOf(name))
                                .collect(Collectors.joining(", "))
                        + ", snapshot" + rows + " GROUP BY minute, batch, series, snapshot, " + site
                        + (outline == Outline.HOT_LINE
                                ? " QUALIFY sum(charged) > 0 AND sum(charged_weight) >= " + Outline.HOT_SHARE
                                        + "::DOUBLE * sum(sum(charged_weight)) OVER (PARTITION BY minute, batch, series, snapshot)"
                                : "")));
    }

    private void moveTree(String grain, TreeRows.Key key, byte[] stored) throws SQLException {
        List<SiteCatalog.Entry> book = requireNonNull(openBooks.get(booksBySeries.get(key.series())));
        SiteTree tree = new SiteTree();
        Amount estimated = TreeBytes.addNodesTo(tree, stored, frame -> frame, Factor.ONE);
        SiteCatalog.@Nullable Entry[] entries = new SiteCatalog.Entry[2 * book.size()];
        for (int node = 0; node < tree.nodeCount(); node++) entries[tree.frame(node)] = book.get(tree.frame(node) >> 1);
        TreeRows.append(
                appenders.of(grain + "_trees"),
                key,
                TreeBytes.write(
                        tree, entries.length, frame -> book.get(frame >> 1).id, frame -> frame % 2 == 1, estimated));
        new OutlineSums((outline, site, counts) -> {
                    DuckDBAppender row = appenders
                            .of(grain + "_outlines")
                            .beginRow()
                            .append(key.minute())
                            .append(key.batch());
                    row.append(key.series()).append(outline.code).append(site);
                    CountColumns.append(row, counts).append(key.snapshot()).endRow();
                })
                .add(tree, entries);
    }
}
