package dev.hotline.store.history.db;

import dev.hotline.store.profile.blend.Sender;
import java.util.List;
import java.util.Set;

/** The part of a {@link Reading} that reads {@link Totals}. */
public interface TotalQueries {
    enum Per {
        SERIES,
        HOUR,
        SNAPSHOT
    }

    /** {@code part} is the hour since 1970, or the snapshot, or 0. */
    record Sum(long series, long part, double samples, double weight, double downSampled, double downSampledWeight) {}

    /** A name of a split, and a number of whole steps since 1970. */
    record Cell(String name, long step) {}

    record Step(Cell cell, Number samples, Number weight) {}

    /** With the sender's snapshots in that step. */
    record Height(Cell cell, Sender sender, String unit, double samples, double weight) {}

    /** The first and the last minute that have counts in one hour. */
    record Hour(int first, int last) {}

    /** By name. */
    List<Seen> services(State state);

    /** In the order of their arrival. With no services, those of all. Of more than {@code maxCount}, any that many. */
    List<StoredSeries> series(Set<String> services, Span span, int maxCount);

    /** In order. */
    List<Hour> hours(Span.Part part, State state);

    List<Sum> sums(Span span, Filter filter, Per per);

    /** Only snapshots that have samples count. */
    List<Sender> senders(Span span, Filter filter);

    List<Step> steps(Span span, Filter filter, long stepMinutes, Split split);

    /**
     * For each sender of {@code kin}, what {@code selected} has in its snapshots: their sum for a level, and else the last.
     */
    List<Height> heights(Span span, Filter kin, Filter selected, long stepMinutes, Split split, boolean isLevel);
}
