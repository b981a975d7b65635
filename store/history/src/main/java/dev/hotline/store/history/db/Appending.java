package dev.hotline.store.history.db;

import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.Provenance;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.Map;

/**
 * Adds rows together with the offsets that they were read up to. Nothing counts before {@link #commit}, and what is not
 * committed never does. After a failure it can only be closed.
 */
public interface Appending extends AutoCloseable {
    /** The next offset to read from each partition that was read before. Ask whenever this writer has been given partitions. */
    Map<Source, Long> offsets();

    /** Rows of earlier minutes would never be read. */
    int keptFrom();

    /** For a series that is about to be added. Equal ones may get different ids. */
    long idFor(DailySeries series);

    /** In the order of their arrival. */
    void addSeries(long id, DailySeries series);

    /** It is kept for as long as that day is. */
    void addSite(int day, long id, Site site);

    void addTotals(RowKey key, Totals totals);

    void addLine(RowKey key, long site, Counts counts);

    void addOutline(RowKey key, Outline outline, long site, Counts counts);

    /** As {@link TreeBytes} writes it. */
    void addTree(RowKey key, byte[] tree);

    void addUsage(RowKey key, Usage usage);

    void addCoverage(RowKey key, Coverage coverage);

    void addProvenance(RowKey key, Provenance provenance);

    void addVmProfile(MethodProfile snapshot);

    /** All or nothing. */
    void commit(Map<Source, Long> nextOffsets);

    @Override
    void close();
}
