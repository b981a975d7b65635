package dev.hotline.store.history.db;

/**
 * The window and the series of a row.
 *
 * @param snapshot 0 unless it is of a sum since the start. The rows of a level are all added, and then divided.
 */
public record RowKey(Grain grain, int minute, long series, long snapshot) {}
