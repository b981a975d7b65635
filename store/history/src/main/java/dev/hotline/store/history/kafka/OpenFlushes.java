package dev.hotline.store.history.kafka;

import dev.hotline.protocol.topics.FlushEdge;
import dev.hotline.protocol.topics.Topic;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Tells from their {@link FlushEdge}s whether what was read since the last commit holds only whole flushes, in both topics. */
final class OpenFlushes {
    private static final long NONE = -1;

    /** One topic's partition. */
    private static final class Side {
        /** More than one where several partitions of samples share it. */
        int openCount;

        /** No flush up to this one has yet to start here. */
        long passed = NONE;

        /** The last that the other topic has taken and that has a part here. */
        long owed = NONE;
    }

    private record Key(boolean isLines, int partition) {}

    private final Map<Key, Side> sides = new HashMap<>();

    private Side sideOf(boolean isLines, int partition) {
        return sides.computeIfAbsent(new Key(isLines, partition), _ -> new Side());
    }

    /** Returns whether to take the record. While a commit is due, one that starts a flush which nothing owes is left for later. */
    boolean admit(Topic topic, ConsumerRecord<?, ?> record, boolean isCommitDue) {
        FlushEdge started = FlushEdge.startedBy(record);
        boolean ends = FlushEdge.isEndedBy(record);
        if (started == null && !ends) return true;
        Side side = sideOf(topic == Topic.LINES, record.partition());
        if (started != null) {
            if (isCommitDue && side.openCount == 0 && started.number() > side.owed) {
                side.passed = started.number() - 1;
                return false;
            }
            side.passed = started.number();
            side.openCount++;
            if (started.hasPeer()) sideOf(topic != Topic.LINES, record.partition()).owed = started.number();
        }
        if (ends && side.openCount > 0) side.openCount--;
        return true;
    }

    boolean areWhole() {
        return sides.values().stream().allMatch(side -> side.openCount == 0 && side.passed >= side.owed);
    }

    void clear() {
        sides.clear();
    }
}
