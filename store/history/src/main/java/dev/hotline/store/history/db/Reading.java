package dev.hotline.store.history.db;

import dev.hotline.model.Provenance;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** Reads the rows of a selection, summed by the database. It sees whole commits only. */
public interface Reading extends AutoCloseable {
    /** Tells its states from those of another history, or of one that may have numbered its commits differently. */
    long originId();

    /** The latest as it was first asked for. */
    State state();

    /** Whether one that came from outside, with this origin, names commits that it has. */
    boolean knows(State state);

    TotalQueries totals();

    CoverageQueries coverage();

    CountQueries counts();

    /** The rows in the span that may pass the selection's labels, and perhaps more. */
    void forEachProvenance(Span span, Filter filter, Map<String, String> labels, Consumer<Provenance> action);

    /** The rows that have code offsets, of at least these epochs. Each has the Unix milliseconds of its opening. */
    void forEachCodeOf(State state, Map<UUID, Long> epochs, Consumer<Provenance> action);

    long samplesWithProvenance(Span span, Filter filter);

    /** Each JVM's last snapshot of each method in that file, as protobuf. */
    void forEachVmProfile(Span span, Set<String> services, String file, Consumer<byte[]> action);

    @Override
    void close();
}
