package dev.hotline.store.history.kafka;

import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Lets a consumer group decide between the servers of one history. Kafka takes a member's offsets only while it still has
 * their partitions, and keeps a note with each.
 */
final class GroupReferee implements Referee {
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Supplier<Map<TopicPartition, Source>> sources;

    GroupReferee(KafkaConsumer<byte[], byte[]> consumer, Supplier<Map<TopicPartition, Source>> sources) {
        this.consumer = consumer;
        this.sources = sources;
    }

    /** A note starts with its topic's id, since the offsets of a topic that was made anew may linger. */
    private static String prefixOf(Source source) {
        return source.topicId() + " ";
    }

    @Override
    public Map<Source, Grant> lastGrants() {
        Map<Source, Grant> grants = new HashMap<>();
        consumer.committed(consumer.assignment()).forEach((partition, offset) -> {
            Source source = sources.get().get(partition);
            if (source != null && offset != null && offset.metadata().startsWith(prefixOf(source)))
                grants.put(
                        source,
                        new Grant(
                                offset.offset(),
                                offset.metadata().substring(prefixOf(source).length())));
        });
        return grants;
    }

    @Override
    public void grant(Map<Source, Grant> grants) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        sources.get().forEach((partition, source) -> {
            Grant grant = grants.get(source);
            if (grant != null)
                offsets.put(partition, new OffsetAndMetadata(grant.nextOffset(), prefixOf(source) + grant.note()));
        });
        consumer.commitSync(offsets);
    }
}
