package dev.hotline.host.follow;

import dev.hotline.host.perf.Sampler;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Holds perf's records, which come by processor, until they can be put in order of time. */
public final class Timeline implements PerfStream.Listener {
    /** What the records are handed to. */
    public interface Reader {
        void change(ProcessChange change);

        void sample(StackSample sample);

        /** All the records up to that time have been handed over. It is {@link Sampler#ENDED} after the last. */
        void caughtUp(long timeNanos);
    }

    private record Item(long timeNanos, Consumer<Reader> handOver) {}

    private final List<Item> items = new ArrayList<>();
    private long lostRecords;

    @Override
    public void change(ProcessChange change) {
        items.add(new Item(change.timeNanos(), reader -> reader.change(change)));
    }

    @Override
    public void sample(StackSample sample) {
        items.add(new Item(sample.timeNanos(), reader -> reader.sample(sample)));
    }

    @Override
    public void lost(long recordCount) {
        lostRecords += recordCount;
    }

    /** Returns false once perf has ended. */
    public boolean step(Sampler perf, Reader reader) throws IOException {
        long throughNanos = perf.drain(this);
        items.sort(Comparator.comparingLong(Item::timeNanos));
        List<Item> due = items.subList(0, (int)
                items.stream().takeWhile(item -> item.timeNanos <= throughNanos).count());
        due.forEach(item -> item.handOver.accept(reader));
        due.clear();
        reader.caughtUp(throughNanos);
        return throughNanos != Sampler.ENDED;
    }

    public long lostRecords() {
        return lostRecords;
    }
}
