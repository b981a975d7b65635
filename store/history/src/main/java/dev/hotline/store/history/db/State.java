package dev.hotline.store.history.db;

import java.util.List;

/**
 * How far the history is written, rolled up and dropped.
 *
 * @param commits numbers by which its database tells which commits count, and which of those are rolled up
 * @param rolledTo a whole hour; the minutes before it are in the hours too, if their commit is rolled up
 * @param minutesFrom a whole hour, before which only hours are kept
 * @param keptFrom a whole hour, before which nothing is kept
 */
public record State(List<Long> commits, int rolledTo, int minutesFrom, int keptFrom) {}
