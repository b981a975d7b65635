package dev.hotline.store.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.Replayer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ReplaysTest {
    @Test
    void replayThatIsUnderWayHoldsUpNoUpkeepShowsItsProgressAndIsCancelled() throws Exception {
        Series series = new Samples(1, 1).seriesAt(Samples.START);
        Selection selection = Selection.of(series.service(), Samples.START, Samples.START.plusSeconds(5));
        CompletableFuture<Void> interrupted = new CompletableFuture<>();
        Replayer endless = (_, _, onRecord) -> {
            onRecord.run();
            while (!Thread.currentThread().isInterrupted()) LockSupport.park();
            interrupted.complete(null);
            throw new ReplayException("stopped");
        };
        try (History history = History.inMemory();
                HistoryWriter writer = history.writer(_ -> {});
                Replays replays = new Replays(history, endless);
                Replays.Ticket waiting = replays.ticketFor(selection);
                Replays.Ticket ticket = replays.ticketFor(selection)) {
            writer.provenance(
                    series,
                    List.of(new Provenance(
                            0, UUID.randomUUID(), 0, Map.of(), Set.of(), 1, List.of(4L, 9L), List.of(2L))));
            writer.commit(Map.of());
            CompletableFuture<Selected> answer = CompletableFuture.supplyAsync(
                    () -> ticket.open(null).select(selection), task -> new Thread(task).start());

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> new Replays.Progress(1, 3).equals(replays.progressOf(selection)));
            new Samples(1, 5).add(Samples.START, 5, writer);
            writer.commit(Map.of());
            assertThat(history.upkeep(
                                    new Retention(Duration.ofDays(1), Duration.ofDays(1), Long.MAX_VALUE),
                                    Duration.ZERO,
                                    _ -> {})
                            .usedBytes())
                    .isPresent();
            replays.cancel(selection);

            assertThatThrownBy(answer::join).hasRootCauseMessage("The replay was cancelled.");
            assertThatThrownBy(() -> waiting.open(null).select(selection)).hasMessage("The replay was cancelled.");
            interrupted.get();
            assertThat(replays.progressOf(selection)).isNull();
        }
    }
}
