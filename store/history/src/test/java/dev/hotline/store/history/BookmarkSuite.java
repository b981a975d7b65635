package dev.hotline.store.history;

import static dev.hotline.store.history.Samples.NO_SYMBOLS;
import static dev.hotline.store.history.Samples.START;
import static dev.hotline.store.history.Samples.minute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public abstract class BookmarkSuite extends Suite {

    private static final Duration LONG = Duration.ofDays(30);

    private record Question(String bookmark, Selection selection) {}

    protected BookmarkSuite(Databases databases) {
        super(databases);
    }

    private static String bookmarkOf(History history) {
        try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
            return snapshot.bookmark(START).toString();
        }
    }

    private static List<Object> allOf(Snapshot snapshot, Selection selection) {
        Selected selected = snapshot.select(selection);
        EventProfile profile = selected.profile(Detail.ALL);
        return List.of(
                snapshot.services(),
                snapshot.choices(selection),
                selected.timeline(),
                Set.copyOf(profile.lines()),
                Set.copyOf(profile.rows(Grouping.FUNCTION)),
                selected.vmProfiles("a0.js"),
                snapshot.notices());
    }

    private static void upkeep(History history, Duration age, Duration minutesAge, int nowMinute) {
        history.upkeep(new Retention(age, minutesAge, Long.MAX_VALUE), _ -> {}).run(minute(nowMinute));
    }

    @ParameterizedTest
    @ValueSource(longs = 1)
    void answersStayTheSameThroughNewRowsLateRowsAndRollUps(long seed) throws IOException {
        Random random = new Random(seed);
        Samples samples = new Samples(seed, 20);
        Map<Question, List<Object>> answers = new HashMap<>();
        try (History history = open();
                HistoryWriter writer = history.writer(_ -> {})) {
            for (int now = 50; now <= 400; now += 50) {
                for (int flush = 0; flush < 8; flush++) samples.add(minute(random.nextInt(now)), 20, writer);
                writer.vmProfile(MethodProfile.newBuilder()
                        .setService("s0")
                        .setFile("a0.js")
                        .setFunction("f" + now)
                        .setUnixMillis(minute(40).toEpochMilli())
                        .build());
                writer.commit(Map.of());
                // A roll-up may come right before a bookmark, or right after it with no commit in between.
                if (random.nextBoolean()) upkeep(history, LONG, LONG, now - 30);
                Selection selection = Selection.of("s0", minute(random.nextInt(30)), minute(now));
                try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                    answers.put(new Question(bookmarkOf(history), selection), allOf(snapshot, selection));
                }
                if (random.nextBoolean()) upkeep(history, LONG, LONG, now + 20);
            }
            answers.forEach((question, answer) -> {
                try (Snapshot snapshot = history.snapshot(NO_SYMBOLS, Bookmark.parse(question.bookmark))) {
                    assertThat(allOf(snapshot, question.selection)).isEqualTo(answer);
                }
            });
        }
    }

    @Test
    void answerSaysSoOnlyIfItsOwnRowsAreGone() throws IOException {
        Samples samples = new Samples(1, 20);
        try (History history = open();
                HistoryWriter writer = history.writer(_ -> {})) {
            for (int at = 0; at < 300; at += 10) samples.add(minute(at), 5, writer);
            writer.commit(Map.of());
            upkeep(history, LONG, LONG, 300);
            String bookmark = bookmarkOf(history);

            upkeep(history, LONG, Duration.ofHours(3), 300);
            assertThat(noticesOf(history, bookmark, 10, 30)).contains("has dropped a part", "until you refresh");
            assertThat(noticesOf(history, bookmark, 0, 300))
                    .as("read from the hours")
                    .isEmpty();

            upkeep(history, Duration.ofHours(4), Duration.ofHours(3), 300);
            assertThat(noticesOf(history, bookmark, 0, 300)).contains("has dropped a part");
            assertThat(noticesOf(history, bookmark, 200, 300)).isEmpty();
        }
    }

    @Test
    void bookmarkOfAnotherHistoryIsNotTakenForThisOnes() throws IOException {
        try (History history = open();
                History other = new History(databases.fresh().open())) {
            assertThat(noticesOf(history, bookmarkOf(other), 0, 60)).contains("another one answers");
        }
    }

    private static String noticesOf(History history, String bookmark, int fromMinute, int toMinute) {
        try (Snapshot snapshot = history.snapshot(NO_SYMBOLS, Bookmark.parse(bookmark))) {
            snapshot.select(Selection.of("s0", minute(fromMinute), minute(toMinute)));
            return String.join("\n", snapshot.notices());
        }
    }
}
