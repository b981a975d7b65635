package dev.hotline.store.history;

import dev.hotline.model.EventType;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.blend.Heading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a store of counts gives a {@link Snapshot}, which then works out the series that a selection means. */
interface Holdings extends AutoCloseable {
    /** One service's rows from one minute up to another. */
    interface Range {
        int fromMinute();

        int toMinute();

        List<StoredSeries> series();

        /** {@code selected} are some of {@link #series}, and the event takes them all in. */
        View view(EventType event, List<StoredSeries> selected);

        /** Gives at least each JVM's last snapshot of each method in that file, up to a minute that may lie past the range. */
        void forEachVmProfile(String file, int toMinute, Consumer<MethodProfile> action);
    }

    /** The sum of some series in a range. */
    interface View {
        Heading heading();

        @Nullable
        Duration sampledTime();

        /** Unless {@code needsStacks}, it may lack the stacks that {@link EventProfile#lines} can do without. */
        EventProfile profile(boolean needsStacks);

        /** The samples and the weight of each step that has any, by the number of whole steps since 1970. */
        Map<Integer, List<Number>> steps(int stepMinutes);

        void writeParquet(Path file);
    }

    Bookmark bookmark(Instant now);

    /** By name. */
    List<Seen> services();

    /** The selection's service and time range, which may have to be widened. */
    Range rangeOf(Selection selection);

    @Override
    void close();
}
