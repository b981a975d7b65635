package dev.hotline.resolver.kafka;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.HostClock;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.store.code.TableStore;
import java.util.concurrent.TimeUnit;

/** Keeps a checkpoint of each partition's code in the store, so that the next owner on this host reads only what came since. */
final class SavedCode {
    private static final long MIN_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final long MAX_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(5);
    /** So saving a partition takes a thousandth of a core. */
    private static final int PERIOD_PER_SAVING_TIME = 1000;

    private final TableStore store;
    private final HostClock clock;

    SavedCode(TableStore store, HostClock clock) {
        this.store = store;
        this.clock = clock;
    }

    private static String nameOf(OwnedPartition state) {
        return state.topics.name() + "." + state.number;
    }

    /** The first checkpoint waits the shortest period, in which a small partition is rebuilt anyway. */
    void schedule(OwnedPartition state) {
        state.nextSaveNanos = clock.nowNanos() + MIN_PERIOD_NANOS;
    }

    void saveIfDue(OwnedPartition state) {
        if (clock.nowNanos() - state.nextSaveNanos >= 0) save(state);
    }

    void save(OwnedPartition state) {
        if (!state.canSave()) return;
        long startNanos = clock.nowNanos();
        Checkpoint checkpoint = state.checkpoint();
        if (checkpoint != null) store.keepNote(nameOf(state), checkpoint.toByteString());
        long tookNanos = clock.nowNanos() - startNanos;
        state.nextSaveNanos =
                startNanos + Math.clamp(PERIOD_PER_SAVING_TIME * tookNanos, MIN_PERIOD_NANOS, MAX_PERIOD_NANOS);
    }

    /** For a partition that was just adopted. Returns whether it now knows where to read its code from. */
    boolean restore(OwnedPartition state, long codeEndOffset) {
        ByteString note = store.findNote(nameOf(state));
        if (note == null) return false;
        try {
            Checkpoint checkpoint = Checkpoint.parseFrom(note);
            // The broker has lost records if it ends sooner, and will give their offsets to others.
            return checkpoint.getNextCodeOffset() <= codeEndOffset && state.restore(checkpoint);
        } catch (InvalidProtocolBufferException _) {
            return false;
        }
    }
}
