package dev.hotline.store.history.db;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Sender;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** The part of a {@link Reading} that reads lines, outlines, trees and usage, from minutes and hours. No action may query. */
public interface CountQueries {
    interface SumAction {
        void accept(long series, long site, Counts counts);
    }

    /** One sum for each site, with any of its series unless it is by series. */
    void forEachLine(Span span, Filter filter, Factor factor, boolean isBySeries, SumAction action);

    /** One sum for each series and site. */
    void forEachOutline(Span span, Filter filter, Factor factor, Outline outline, SumAction action);

    /** With its series, in an order that is the same each time. */
    void forEachTree(Span span, Filter filter, ObjLongConsumer<byte[]> action);

    /** One sum for each label and value. */
    List<Usage> usage(Span span, Filter filter, Factor factor);

    long lineCount(Span span, Filter filter);

    /** Roughly. */
    long treeBytes(Span span, Filter filter);

    Map<Long, Site> sites(Span span, Collection<? extends Long> ids);

    /** Of all the sites since the span's first day. */
    List<String> buildIds(Span span);

    /** The lines that pass any of the filters, as they are stored. */
    void writeParquet(Span span, List<Filter> filters, Measure measure, List<Sender> senders, Path file);
}
