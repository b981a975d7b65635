package dev.hotline.store.history;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.EventType;
import dev.hotline.store.profile.VmProfiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of a selection, which can be read while its snapshot is open. */
public final class Selected {
    private static final int MAX_STEPS = 720;
    private static final List<Integer> STEP_MINUTES = List.of(1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720);

    /** A JVM writes its last snapshot after its last sample. */
    private static final int VM_PROFILE_DELAY_MINUTES = 1;

    /** The counts are null if nothing was reported. */
    public record Step(
            Instant start,
            Duration length,
            @Nullable Long samples,
            @Nullable Long weight) {}

    private final Sql sql;
    private final Selection selection;
    private final Span span;
    private final @Nullable EventType event;
    private final List<StoredSeries> series;
    private final Supplier<ProfileReader> readers;

    Selected(
            Sql sql,
            Selection selection,
            Span span,
            @Nullable EventType event,
            List<StoredSeries> series,
            Supplier<ProfileReader> readers) {
        this.sql = sql;
        this.selection = selection;
        this.span = span;
        this.event = event;
        this.series = series;
        this.readers = readers;
    }

    public String service() {
        return selection.service();
    }

    public Instant from() {
        return Minutes.startOf(span.from());
    }

    public Instant to() {
        return Minutes.startOf(span.to());
    }

    /** Null if nothing matches. */
    public @Nullable EventType event() {
        return event;
    }

    /** The oldest first. */
    public List<Seen> versions() {
        return StoredSeries.versionsOf(series);
    }

    /** With stacks, as the totals of functions and files need. */
    public EventProfile profile() {
        return read(true);
    }

    /** With stacks only if {@link EventProfile#lines} needs them. */
    public EventProfile profileForLines() {
        return read(false);
    }

    private EventProfile read(boolean needsStacks) {
        return readers.get().read(Objects.requireNonNullElse(event, new EventType("", "")), series, span, needsStacks);
    }

    /** A row for each position, series and window. Frames that had no symbols keep their build id and offset. */
    public void writeParquet(Path file) {
        ParquetRows.write(sql, span, StoredSeries.filterOf(series), file);
    }

    /** End to end. They start at round times, so the first and the last may be shorter. */
    public List<Step> timeline() {
        int shortest = Math.ceilDiv(span.to() - span.from(), MAX_STEPS - 1);
        int length = STEP_MINUTES.stream()
                .filter(minutes -> minutes >= shortest)
                .findFirst()
                .orElse(Minutes.up(shortest, Minutes.DAY));
        Map<Integer, long[]> sums = new HashMap<>();
        sql.forEach(
                "SELECT minute // " + length + ", " + Sql.sum("samples") + ", " + Sql.sum("weight") + " FROM "
                        + filtered("totals") + " GROUP BY 1",
                row -> sums.put(row.getInt(1), new long[] {row.getLong(2), row.getLong(3)}));
        List<Step> steps = new ArrayList<>();
        for (int start = span.from(); start < span.to(); ) {
            int end = Math.min(span.to(), Minutes.up(start + 1, length));
            long[] sum = sums.get(start / length);
            steps.add(new Step(
                    Minutes.startOf(start),
                    Duration.ofMinutes(end - start),
                    sum == null ? null : sum[0],
                    sum == null ? null : sum[1]));
            start = end;
        }
        return steps;
    }

    private String filtered(String table) {
        return Span.part(table, span.from(), span.to()) + " AND " + StoredSeries.filterOf(series);
    }

    /** Of the methods of a file, the sum of each JVM's last snapshot in the time range. */
    public List<MethodProfile> vmProfiles(String file) {
        VmProfiles sum = new VmProfiles();
        sql.forEach(
                "SELECT arg_max(record, unix_millis) FROM "
                        + Span.part("vm_profiles", span.from(), span.to() + VM_PROFILE_DELAY_MINUTES)
                        + " AND service = ? AND file = ? GROUP BY version, labels, method",
                row -> {
                    try {
                        MethodProfile method = MethodProfile.parseFrom(row.getBytes(1));
                        if (selection.has(method.getVersion(), Labels.fromWire(method.getLabelsList())))
                            sum.add(method);
                    } catch (InvalidProtocolBufferException e) {
                        throw new HistoryException(e);
                    }
                },
                selection.service(),
                file);
        return sum.methods();
    }
}
