package dev.hotline.store.history;

import java.time.Instant;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Names a {@link Snapshot}, so that later queries can read the same rows. A time alone could not, since rows keep coming for
 * minutes that have begun or ended. It holds nothing open, and the history keeps no record of it.
 */
public final class Bookmark {
    /** In hexadecimal: the opening, the time, two batches and three minutes. Each is short enough for its type. */
    private static final Pattern TEXT =
            Pattern.compile("[0-9a-f]{1,8}-[0-9a-f]{1,11}(-[0-9a-f]{1,15}){2}(-[0-9a-f]{1,7}){3}");

    /** Which opening of which history it is from. Any other may have numbered its batches differently. */
    final long openingId;

    final State state;
    private final Instant time;

    Bookmark(long openingId, Instant time, State state) {
        this.openingId = openingId;
        this.time = time;
        this.state = state;
    }

    /** Null unless the text has the form that {@link #toString} gives. */
    public static @Nullable Bookmark parse(String text) {
        if (!TEXT.matcher(text).matches()) return null;
        long[] numbers = Arrays.stream(text.split("-", -1))
                .mapToLong(number -> Long.parseLong(number, 16))
                .toArray();
        return new Bookmark(
                numbers[0],
                Instant.ofEpochMilli(numbers[1]),
                new State(
                        /* nextId= */ 0, numbers[2], numbers[3], (int) numbers[4], (int) numbers[5], (int) numbers[6]));
    }

    /** When it was taken. */
    public Instant time() {
        return time;
    }

    @Override
    public String toString() {
        return LongStream.of(
                        openingId,
                        time.toEpochMilli(),
                        state.batch(),
                        state.rolledBatch(),
                        state.rolledTo(),
                        state.minutesFrom(),
                        state.keptFrom())
                .mapToObj(Long::toHexString)
                .collect(Collectors.joining("-"));
    }
}
