package dev.hotline.host.perf;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.track.Tracker;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source of perf's records, which hands them over whenever it is asked. For use by one thread. */
public interface Sampler extends AutoCloseable {
    /** From {@link #drain}, once the sampler has ended and has handed over its last record. */
    long ENDED = Tracker.ENDED;

    static Sampler start(
            Target target, int hertz, HostClock clock, PerfStream.Listener listener, Consumer<Warning> warnings)
            throws IOException {
        return switch (target) {
            case Target.Cgroup cgroup -> new CgroupSampler(cgroup, hertz, clock, listener, warnings);
            case Target.OfPerf direct -> Perf.start(direct, hertz, clock, listener, OutputStream.nullOutputStream());
        };
    }

    /** Gives the listener every record up to the time that it returns, and some later ones. */
    long drain(PerfStream.Listener listener) throws IOException;

    /** It then hands over what it has left, and ends. */
    void stop();

    /** Why it has ended by itself, or null if that is because all that it sampled has. */
    @Nullable
    String failure();

    @Override
    void close();
}
