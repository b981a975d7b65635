package dev.hotline.gateway;

import dev.hotline.formats.Naming;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.gateway.once.PostId;
import dev.hotline.gateway.once.PostWriter;
import dev.hotline.model.Limits;
import dev.hotline.perf.capture.Upload;
import dev.hotline.producer.HotlineProducer;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request's profile, read whole and checked. */
final class PostedProfile implements PostWriter.Post {
    private static final String KEY_HEADER = "Idempotency-Key";
    private static final String REPEAT_HEADER = "Idempotent-Replayed";

    /** No history drops counts that are this young, so most posts need not ask it. */
    private static final Duration ALWAYS_KEPT = Duration.ofMinutes(5);

    private final Context context;
    private final Answers answers;
    private final LongConsumer heap;
    private final Instant now;
    private final Upload upload;
    private final Naming naming;
    private final long shiftNanos;
    private final PostId id;
    private final List<String> notices = new ArrayList<>();
    private boolean isRepeat;

    PostedProfile(Context context, Answers answers, IngestQuery query, byte[] body, Instant now, LongConsumer heap)
            throws IOException {
        this.context = context;
        this.answers = answers;
        this.heap = heap;
        this.now = now;
        boolean isOtlp = answers == Answers.OTLP;
        if (body.length == 0 && !isOtlp)
            throw new BadProfileException("it is empty. With curl, send a file by --data-binary @FILE");

        upload = new Upload(body, now, heap);
        if (!isOtlp && !query.naming().serviceIsChosen() && !upload.namesServices())
            throw new Refusal("service", "it is required, since the profile names none.");
        naming = isOtlp ? query.naming() : query.naming().sentBy(context.ip());
        shiftNanos = upload.shiftNanos(now, query.keepsTime());
        id = PostId.of(query.meaning(), body, upload.statesTime(), keyOf(context), context.ip());
    }

    private static @Nullable String keyOf(Context context) {
        String key = context.header(KEY_HEADER);
        if (key != null && (key.isBlank() || key.length() > Limits.MAX_LABEL_CHARS))
            throw new Refusal(KEY_HEADER, "it must have 1 to " + Limits.MAX_LABEL_CHARS + " characters.");
        return key;
    }

    /** {@code history} gives the time before which it keeps nothing. */
    void checkAge(Supplier<Instant> history) {
        if (upload.sampleCount() == 0) return;
        Instant start = upload.start().plusNanos(shiftNanos);
        if (start.isAfter(now.minus(ALWAYS_KEPT))) return;
        Instant keptFrom = history.get();
        Instant end = upload.end().plusNanos(shiftNanos);
        if (end.isBefore(keptFrom))
            throw new Refusal(
                    HttpStatus.UNPROCESSABLE_CONTENT,
                    "The profile is too old to keep, and is not counted: it ends at " + end
                            + ", and the history keeps nothing before " + keptFrom
                            + ". Post it with keep_time=false to date it now.");
        if (start.isBefore(keptFrom))
            notices.add("The samples from before " + keptFrom + " are too old for the history to keep.");
    }

    boolean isRepeat() {
        return isRepeat;
    }

    @Override
    public PostId id() {
        return id;
    }

    @Override
    public void replay(HotlineProducer producer) throws IOException {
        upload.replay(producer, naming, shiftNanos);
    }

    @Override
    public void hold(long bytes) {
        heap.accept(bytes);
    }

    @Override
    public boolean senderWaits() {
        return new Sender(context).waits();
    }

    @Override
    public boolean answerWasLost() throws InterruptedException {
        return new Sender(context).leftAnswerUnread();
    }

    @Override
    public boolean answer(PostWriter.Outcome outcome) {
        isRepeat = switch (outcome) {
            case COUNTED -> false;
            case REPEATED -> true;
            case KEY_IS_TAKEN ->
                throw new Refusal(
                        HttpStatus.UNPROCESSABLE_CONTENT,
                        "Another profile was counted under this " + KEY_HEADER
                                + ", so this one is not. Give each profile a key of its own.");
            case ABANDONED ->
                throw new Refusal(
                        HttpStatus.REQUEST_TIMEOUT,
                        "The connection was closed before the answer, so the profile is not counted. Keep it open, or send an "
                                + KEY_HEADER + ".");
        };
        if (isRepeat) {
            context.header(REPEAT_HEADER, "true");
            notices.addFirst("This post repeats one that was already counted, so it is not counted again.");
        }
        context.contentType(answers.contentType);
        return new Sender(context).send(answers.taken(upload.sampleCount(), isRepeat, notices, upload.warnings()));
    }
}
