package dev.hotline.store.history.db;

/** Lines, trees, outlines and usage each have one table of minutes and one of hours. */
public enum Grain {
    MINUTE("minute_", 60),
    HOUR("hour_", 3600);

    public final String tablePrefix;
    public final int windowSeconds;

    Grain(String tablePrefix, int windowSeconds) {
        this.tablePrefix = tablePrefix;
        this.windowSeconds = windowSeconds;
    }
}
