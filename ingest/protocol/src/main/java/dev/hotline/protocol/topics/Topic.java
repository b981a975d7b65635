package dev.hotline.protocol.topics;

import dev.hotline.model.Limits;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Hotline's topics, in the order in which they are made: {@code samples} comes after all that a batch may need. */
public enum Topic {
    SYMBOLS_CHUNKS(8, null),
    SYMBOLS(1, null),
    /** Outlasts the samples by more than an epoch, so that every batch still has its code. */
    CODE(8, Duration.ofHours(27)),
    SAMPLES(8, Duration.ofHours(24)),
    LINES(8, Duration.ofDays(7)),
    STACKS(8, Duration.ofDays(7)),
    VM_PROFILES(1, Duration.ofDays(7)),
    REJECTED(1, Duration.ofDays(7)),
    /** The gateway's receipts, by which it knows a post that it has already counted. */
    POSTS(1, Duration.ofHours(24));

    private final int partitions;
    /** A compacted topic keeps each key's last record for good. */
    private final @Nullable Duration retention;

    Topic(int partitions, @Nullable Duration retention) {
        this.partitions = partitions;
        this.retention = retention;
    }

    String suffix() {
        return this == VM_PROFILES
                ? "vm-profiles"
                : name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    static Topic withSuffix(String suffix) {
        return valueOf(suffix.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_'));
    }

    public int usualPartitionCount() {
        return partitions;
    }

    /** Null for a topic that is compacted. */
    public @Nullable Duration retention() {
        return retention;
    }

    /** Whether producers or gateways write to it. */
    public boolean isInput() {
        return this == CODE || this == SAMPLES || this == VM_PROFILES || this == POSTS;
    }

    /** With the broker's default replication. */
    public NewTopic toCreate(String name) {
        Map<String, String> settings = new HashMap<>();
        // So that neither an old capture nor a host's wrong clock meets retention.
        settings.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        settings.put(
                TopicConfig.SEGMENT_MS_CONFIG, Long.toString(Duration.ofHours(1).toMillis()));
        if (retention == null) {
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        } else {
            settings.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
            // A broker's own defaults would otherwise apply, and drop what is not read yet.
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
            settings.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
        }
        if (isInput())
            settings.put(
                    TopicConfig.MAX_DECOMPRESSED_MESSAGE_BYTES_CONFIG,
                    Integer.toString(Limits.MAX_UNPACKED_RECORD_BYTES));
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }
}
