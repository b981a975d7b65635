package dev.hotline.store.history.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.topics.FlushEdge;
import dev.hotline.protocol.topics.Topic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenFlushesTest {
    /** Each record's value is the number of its flush. */
    private static List<ConsumerRecord<byte[], byte[]>> part(FlushEdge edge, int count) {
        return IntStream.range(0, count)
                .mapToObj(place -> {
                    ConsumerRecord<byte[], byte[]> read =
                            new ConsumerRecord<>("", 0, 0, null, new byte[] {(byte) edge.number()});
                    edge.mark(new ProducerRecord<>("", new byte[0]), place, count)
                            .headers()
                            .forEach(read.headers()::add);
                    return read;
                })
                .toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyCommitHasWholeFlushesWhateverOrderTheTopicsAreReadIn(long seed) {
        Random random = new Random(seed);
        Map<Topic, Deque<ConsumerRecord<byte[], byte[]>>> unread =
                Map.of(Topic.LINES, new ArrayDeque<>(), Topic.STACKS, new ArrayDeque<>());
        int[] sizes = new int[100];
        for (int number = 1; number < sizes.length; number++) {
            int lineCount = random.nextInt(6);
            int stackCount = random.nextInt(3);
            FlushEdge edge = new FlushEdge(number, lineCount > 0 && stackCount > 0);
            unread.get(Topic.LINES).addAll(part(edge, lineCount));
            unread.get(Topic.STACKS).addAll(part(edge, stackCount));
            sizes[number] = lineCount + stackCount;
        }
        OpenFlushes flushes = new OpenFlushes();
        int[] taken = new int[sizes.length];
        Set<Topic> paused = new HashSet<>();
        boolean isDue = false;
        int commitCount = 0;
        while (isDue || unread.values().stream().anyMatch(left -> !left.isEmpty())) {
            List<Topic> readable = Stream.of(Topic.LINES, Topic.STACKS)
                    .filter(topic ->
                            !paused.contains(topic) && !unread.get(topic).isEmpty())
                    .toList();
            assertThat(readable).as("it waits for what cannot come").isNotEmpty();
            Topic topic = readable.get(random.nextInt(readable.size()));
            if (flushes.admit(topic, unread.get(topic).getFirst(), isDue))
                taken[unread.get(topic).removeFirst().value()[0]]++;
            else paused.add(topic);
            isDue |= random.nextInt(8) == 0;
            if (!isDue || !flushes.areWhole()) continue;
            for (int number = 1; number < sizes.length; number++)
                assertThat(taken[number]).isIn(0, sizes[number]);
            flushes.clear();
            paused.clear();
            isDue = false;
            commitCount++;
        }
        assertThat(taken).isEqualTo(sizes);
        assertThat(commitCount).isGreaterThan(5);
    }
}
