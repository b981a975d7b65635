package dev.hotline.store.history.duckdb;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hotline.model.Amount;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Outline;
import dev.hotline.store.history.db.OutlineSums;
import dev.hotline.store.history.db.RowKey;
import dev.hotline.store.history.db.SiteCatalog;
import dev.hotline.store.history.db.TreeBytes;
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

    private record Tree(RowKey key, long batch, ByteString nodes) {}

    private final Sql sql;
    private final Appenders appenders;
    private final DuckAppending rows;
    private final SiteCatalog catalog;
    private final Map<Integer, Book> booksBySeries = new HashMap<>();

    /** By their old numbers. */
    private final Map<Book, List<SiteCatalog.Entry>> openBooks = new HashMap<>();

    private BookMigration(Sql sql) {
        this.sql = sql;
        appenders = new Appenders(sql);
        rows = new DuckAppending(sql);
        rows.continueBatch(0);
        catalog = new SiteCatalog(rows);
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
            rows.flush();
            for (Grain grain : List.of(Grain.HOUR, Grain.MINUTE)) {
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

    private void moveHour(Grain grain, int hour) {
        String inHour = " WHERE minute >= " + hour + " AND minute < " + (hour + Minutes.HOUR);
        List<Integer> minutes = sql.list(
                "SELECT DISTINCT minute FROM book_" + grain.tablePrefix + "lines" + inHour, row -> row.getInt(1));
        if (!minutes.isEmpty()) moveLines(grain, inHour);
        for (int minute : sql.list(
                "SELECT DISTINCT minute FROM book_" + grain.tablePrefix + "trees" + inHour + " ORDER BY 1",
                row -> row.getInt(1))) {
            // No row can be appended while others stream.
            List<Tree> trees = new ArrayList<>();
            TreeRows.forEach(
                    sql,
                    grain,
                    "book_" + grain.tablePrefix + "trees WHERE minute = " + minute,
                    (key, batch, tree) -> trees.add(new Tree(key, batch, ByteString.copyFrom(tree))));
            for (Tree tree : trees) moveTree(tree);
        }
        rows.flush();
    }

    /** The outlines are those that {@link OutlineSums} would make. In SQL, a large history takes minutes and not hours. */
    private void moveLines(Grain grain, String inHour) {
        String oldRows = " FROM book_" + grain.tablePrefix
                + "lines AS old JOIN renumbered ON old.book = renumbered.book AND site = number" + inHour;
        sql.run("INSERT INTO " + grain.tablePrefix + "lines SELECT minute, batch, series, id, "
                + String.join(", ", CountFields.NAMES) + ", snapshot" + oldRows);
        Map.of(
                        Outline.SUMMARY,
                        "of_summary",
                        Outline.MODULE,
                        "of_module",
                        Outline.PACKAGE,
                        "of_package",
                        Outline.HOT_LINE,
                        "of_position")
                .forEach((outline, site) ->
                        sql.run("INSERT INTO " + grain.tablePrefix + "outlines SELECT minute, batch, series, "
                                + outline.code + ", " + site + ", "
                                + CountFields.NAMES.stream()
                                        .map(name -> name.startsWith("total") ? "0" : CountColumns.sumOf(name))
                                        .collect(Collectors.joining(", "))
                                + ", snapshot" + oldRows + " GROUP BY minute, batch, series, snapshot, " + site
                                + (outline == Outline.HOT_LINE
                                        ? " QUALIFY sum(charged) > 0 AND sum(charged_weight) >= " + Outline.HOT_SHARE
                                                + "::DOUBLE * sum(sum(charged_weight)) OVER (PARTITION BY minute, batch, series, snapshot)"
                                        : "")));
    }

    private void moveTree(Tree old) {
        List<SiteCatalog.Entry> book = requireNonNull(openBooks.get(booksBySeries.get((int) old.key.series())));
        SiteTree tree = new SiteTree();
        Amount estimated = TreeBytes.addNodesTo(tree, old.nodes.toByteArray(), frame -> frame, Factor.ONE);
        SiteCatalog.@Nullable Entry[] entries = new SiteCatalog.Entry[2 * book.size()];
        for (int node = 0; node < tree.nodeCount(); node++) entries[tree.frame(node)] = book.get(tree.frame(node) >> 1);
        rows.continueBatch(old.batch);
        rows.addTree(
                old.key,
                TreeBytes.write(
                        tree, entries.length, frame -> book.get(frame >> 1).id, frame -> frame % 2 == 1, estimated));
        new OutlineSums(rows, old.key).add(tree, entries);
    }
}
