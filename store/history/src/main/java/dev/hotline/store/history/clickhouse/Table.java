package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of schema 1. Most rows start with the same four columns:
 *
 * <ul>
 *   <li>{@code writer} and {@code batch} name the commit that they belong to. They count only once {@link #COMMITS} has it.
 *   <li>{@code written} is the hour of their arrival. The minutes are cut into partitions by that and not by their own
 *       time, so that a partition can be dropped whole with no fear that a late row is just landing in it.
 *   <li>{@code minute} is in whole minutes since 1970.
 * </ul>
 */
enum Table {
    SERIES(
            "day Int32, id UInt64, arrival Int64, service String, version String, labels String, event String, unit String,"
                    + " measure String, uncounted UInt8, secondary UInt8, sender Int64",
            Life.byDayOf("day"),
            "id",
            "id"),
    SITES(
            "day Int32, id Int64, file Nullable(String), line Nullable(Int32), `column` Nullable(Int32),"
                    + " bytecode_index Nullable(Int32), function Nullable(String), function_file Nullable(String),"
                    + " function_line Nullable(Int32), function_column Nullable(Int32), hidden UInt8, inferred UInt8,"
                    + " end_line Nullable(Int32), end_column Nullable(Int32), kind String, tier Nullable(String), uncertain UInt8,"
                    + " module Nullable(String), build_id Nullable(String), `offset` Nullable(Int64), reason Nullable(String),"
                    + " mapping_offset Nullable(Int64), mapping_size Nullable(Int64)",
            Life.byDayOf("day"),
            "id",
            "id"),
    TOTALS(
            Columns.OF_SERIES
                    + "samples Int64, weight Int64, down_sampled Int64, down_sampled_weight Int64, snapshot Int64, longest_period Int64",
            Life.byDayOf("minute"),
            "minute, series",
            "series"),
    COVERAGE(
            Columns.OF_SERIES + "process String, from_millis Int64, to_millis Int64",
            Life.byDayOf("minute"),
            "minute, series",
            "series"),
    PROVENANCE(
            Columns.OF_SERIES + "opened Int32, kafka_partition Int32, epoch_high Int64, epoch_low Int64, labels String,"
                    + " sample_labels String, samples Int64, batch_offsets Array(Int64), code_offsets Array(Int64)",
            Life.byDayOf("opened"),
            "minute, series",
            "series"),
    VM_PROFILES(
            Columns.FIRST
                    + "service String, version String, labels String, file String, method String, unix_millis Int64, record String",
            Life.byDayOf("minute"),
            "service, file, minute",
            "cityHash64(service)"),
    MINUTE_LINES(Columns.LINES, Life.BY_ARRIVAL, "minute, series", "site"),
    MINUTE_OUTLINES(Columns.OUTLINES, Life.BY_ARRIVAL, "outline, minute, series", "series"),
    MINUTE_TREES(Columns.TREES, Life.BY_ARRIVAL, "series, minute", "cityHash64(series, minute)"),
    MINUTE_USAGE(Columns.USAGE, Life.BY_ARRIVAL, "minute, series", "series"),
    HOUR_LINES(Columns.LINES, Life.byDayOf("minute"), "minute, series", "site"),
    HOUR_OUTLINES(Columns.OUTLINES, Life.byDayOf("minute"), "outline, minute, series", "series"),
    HOUR_TREES(Columns.TREES, Life.byDayOf("minute"), "series, minute", "cityHash64(series, minute)"),
    HOUR_USAGE(Columns.USAGE, Life.byDayOf("minute"), "minute, series", "series"),
    COMMITS("writer UInt64, batch Int64" + Columns.TIME, Life.byDayOf("intDiv(toUInt32(time), 60)"), "time", "writer"),
    /** A partition's commits take turns, whoever writes them. */
    OFFSETS(
            "topic_id String, kafka_partition Int32, turn Int64, next Int64",
            Life.FOR_EVER,
            "topic_id, kafka_partition",
            "kafka_partition"),
    /** Each round of upkeep adds a {@link Round}. */
    ROUNDS(
            "generation Int64, id Int64, read_at Int64, ended_at Int64, rolled_to Int32, minutes_from Int32, kept_from Int32,"
                    + " writers Array(UInt64), batches Array(Int64), hour_writers Array(UInt64), first_hours Array(Int64),"
                    + " last_hours Array(Int64)" + Columns.TIME,
            Life.byDayOf("rolled_to"),
            "generation, id",
            "generation"),
    /** What {@link Facts} keeps. It is made last, so that it shows the others to be there. */
    FACTS("name String, value String, slot Int32", Life.FOR_EVER, "name", "slot");

    private static final class Columns {
        static final String FIRST = "writer UInt64, batch Int64, written Int32, minute Int32, ";
        static final String OF_SERIES = FIRST + "series UInt64, ";
        static final String LINES =
                OF_SERIES + "snapshot Int64, site Int64, " + CountFields.each(name -> name + " Int64");
        static final String OUTLINES =
                OF_SERIES + "snapshot Int64, outline UInt8, site Int64, " + CountFields.each(name -> name + " Int64");
        static final String TREES = OF_SERIES + "snapshot Int64, size_bytes Int64, tree String";
        static final String USAGE = OF_SERIES + "label String, value String, samples Int64, weight Int64";

        /** The server fills it in, by its own clock. */
        static final String TIME = ", time DateTime DEFAULT now()";
    }

    /** How a table is cut into partitions, which are dropped whole. {@code minute} is the time that a partition's day goes by. */
    record Life(@Nullable String partition, @Nullable String minute) {
        static final Life FOR_EVER = new Life(null, null);
        static final Life BY_ARRIVAL = new Life("written", null);

        static Life byDayOf(String minute) {
            return new Life("intDiv(" + minute + ", " + Minutes.DAY + ")", minute);
        }
    }

    final String columns;

    @SuppressWarnings("ImmutableEnumChecker") // It has only strings.
    final Life life;

    final String order;
    final String shardingKey;

    Table(String columns, Life life, String order, String shardingKey) {
        this.columns = columns;
        this.life = life;
        this.order = order;
        this.shardingKey = shardingKey;
    }

    static Table lines(Grain grain) {
        return grain == Grain.MINUTE ? MINUTE_LINES : HOUR_LINES;
    }

    static Table outlines(Grain grain) {
        return grain == Grain.MINUTE ? MINUTE_OUTLINES : HOUR_OUTLINES;
    }

    static Table trees(Grain grain) {
        return grain == Grain.MINUTE ? MINUTE_TREES : HOUR_TREES;
    }

    static Table usage(Grain grain) {
        return grain == Grain.MINUTE ? MINUTE_USAGE : HOUR_USAGE;
    }

    String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The names of those that a writer gives. */
    String givenColumns() {
        return Stream.of(columns.replace(Columns.TIME, "").split(", "))
                .map(column -> column.substring(0, column.indexOf(' ')))
                .collect(Collectors.joining(", "));
    }

    /** Rows of sites and offsets repeat, and merges keep one of each. No query relies on that. */
    String engine() {
        return this == SITES || this == OFFSETS ? "ReplacingMergeTree" : "MergeTree";
    }

    List<String> engineArguments() {
        return this == OFFSETS ? List.of("turn") : List.of();
    }

    /** So many rows are read at once, wanted or not. A tree may have megabytes, and sites are picked one by one. */
    int granuleRows() {
        return switch (this) {
            case MINUTE_TREES, HOUR_TREES -> 8;
            case SITES, VM_PROFILES -> 512;
            default -> 8192;
        };
    }
}
