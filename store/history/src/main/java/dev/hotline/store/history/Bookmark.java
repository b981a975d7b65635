package dev.hotline.store.history;

import dev.hotline.store.history.db.State;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names a {@link Snapshot}, so that later queries can read the same rows. A time alone could not, since rows keep coming for
 * minutes that have begun or ended. It holds nothing open, and the history keeps no record of it.
 */
public final class Bookmark {
    /** In hexadecimal: the origin, the time, the numbers of the commits and three minutes. */
    private static final Pattern TEXT = Pattern.compile(
            "[0-9a-f]{1,8}-[0-9a-f]{1,11}(-([0-7][0-9a-f]{15}|[0-9a-f]{1,15})){0,400}(-[0-9a-f]{1,7}){3}");

    /** As {@link Reading#originId}. */
    final long originId;

    final State state;
    private final Instant time;

    Bookmark(long originId, Instant time, State state) {
        this.originId = originId;
        this.time = time;
        this.state = state;
    }

    /** Null unless the text has the form that {@link #toString} gives. */
    public static @Nullable Bookmark parse(String text) {
        if (!TEXT.matcher(text).matches()) return null;
        List<Long> numbers = Arrays.stream(text.split("-", -1))
                .map(number -> Long.parseLong(number, 16))
                .toList();
        int end = numbers.size() - 3;
        return new Bookmark(
                numbers.get(0),
                Instant.ofEpochMilli(numbers.get(1)),
                new State(
                        numbers.subList(2, end),
                        numbers.get(end).intValue(),
                        numbers.get(end + 1).intValue(),
                        numbers.get(end + 2).intValue()));
    }

    /** When it was taken. */
    public Instant time() {
        return time;
    }

    @Override
    public String toString() {
        return Stream.of(
                        List.of(originId, time.toEpochMilli()),
                        state.commits(),
                        List.of(state.rolledTo(), state.minutesFrom(), state.keptFrom()))
                .flatMap(List::stream)
                .map(number -> Long.toHexString(number.longValue()))
                .collect(Collectors.joining("-"));
    }
}
