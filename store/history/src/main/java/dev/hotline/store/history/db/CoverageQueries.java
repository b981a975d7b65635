package dev.hotline.store.history.db;

import dev.hotline.model.Coverage;
import java.util.List;
import java.util.function.Consumer;

/** The part of a {@link Reading} that tells which processes were sampled, and when. A process is a {@link LabelText}. */
public interface CoverageQueries {
    record Window(long series, int minute) {}

    record Stretch(Window window, String process, long fromMillis, long toMillis) {}

    /** Of minutes, series and processes together. */
    long distinctCount(Span span, Filter filter);

    /** One for each series, process and step, with its first minute. */
    void forEachStretch(Span span, Filter filter, int stepMinutes, Consumer<Stretch> action);

    /** From the first start to the last end of each minute, for no process. */
    List<Coverage> byMinute(Span span, Filter filter);

    /** Those that have totals and no coverage. */
    List<Window> uncovered(Span span, Filter filter);

    boolean hasUncoveredSamples(Span span, Filter filter);

    /** Of the processes whose text has the label's name, one for each text that follows it, with no times. */
    List<Stretch> oneForEachValue(Span span, Filter filter, String label);

    List<String> processesContaining(Span span, Filter filter, String text);
}
