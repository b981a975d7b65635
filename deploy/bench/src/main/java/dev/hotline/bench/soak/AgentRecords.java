package dev.hotline.bench.soak;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What Kafka has taken from the agents. Their samples cannot be known beforehand, so these say what must be counted. */
final class AgentRecords implements LiveReader.Listener {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Taken(Topic topic, long offset, byte[] value) {}

    private final Map<Integer, List<Taken>> byPartition = new HashMap<>();
    private final Map<String, Integer> samplesByVersion = new HashMap<>();
    private int postedBatchCount;

    @Override
    public synchronized void accept(Topic topic, ConsumerRecord<byte[], byte[]> record) throws IOException {
        SampleBatch batch =
                topic == Topic.SAMPLES ? SampleBatch.parseFrom(record.value()) : SampleBatch.getDefaultInstance();
        Epoch epoch = topic == Topic.SAMPLES
                ? batch.getHeader().getEpoch()
                : CodeRecord.parseFrom(record.value()).getEpoch();
        if (epoch.getService().equals(Workload.SERVICE)) {
            byPartition
                    .computeIfAbsent(record.partition(), _ -> new ArrayList<>())
                    .add(new Taken(topic, record.offset(), record.value()));
            samplesByVersion.merge(epoch.getVersion(), batch.getSampleNewFramesCount(), Integer::sum);
        } else if (batch.getSampleNewFramesCount() > 0) {
            postedBatchCount++;
        }
    }

    synchronized int sampleCountOf(String version) {
        return samplesByVersion.getOrDefault(version, 0);
    }

    /** Those of every other service, to show that some posts had several. */
    synchronized int postedBatchCount() {
        return postedBatchCount;
    }

    /** In memory, with no fault. */
    synchronized void resolveInto(CountSink sink) throws IOException {
        for (List<Taken> records : byPartition.values()) {
            try (InProcessResolver resolver =
                    new InProcessResolver(new ResolverSettings(Set.of(), ResolverSettings.NO_STACKS), sink)) {
                // Code from further on changes no answer, so all of it may go first.
                for (Topic topic : List.of(Topic.CODE, Topic.SAMPLES)) {
                    for (Taken record : records) {
                        if (record.topic == topic) resolver.receive(topic, record.offset, record.value);
                    }
                }
            } catch (BadRecordException e) {
                throw new IOException("an agent sent a bad record: " + e.getMessage(), e);
            }
        }
    }
}
