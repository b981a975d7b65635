package dev.hotline.protocol.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.EventType;
import dev.hotline.model.FileMapping;
import dev.hotline.model.Limits;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StackTreeWriterTest {
    private static final Series SERIES =
            new Series(60_000, "shop", "2", Map.of("host", "a"), EventType.implied("cycles", "count"));

    private record Stacks(SiteTree tree, List<Site> sites) implements MergedStacks {
        @Override
        public int frameCount() {
            return sites.size();
        }

        @Override
        public Site siteOf(int frame) {
            return sites.get(frame);
        }

        @Override
        public boolean isInlined(int frame) {
            return frame % 3 == 0;
        }

        @Override
        public boolean downSampled() {
            return true;
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void recordsFitKafkaAndAddUpToTheStacksThatWentIn(long seed) throws Exception {
        Random random = new Random(seed);
        List<Site> sites = sites(3000, 200);
        SiteTree tree = new SiteTree();
        Map<List<Object>, Long> expected = new HashMap<>();
        for (int sample = 0; sample < 10_000; sample++) {
            List<Object> path = new ArrayList<>();
            int node = MergedStacks.NO_PARENT;
            for (int depth = 0, limit = 1 + random.nextInt(8); depth < limit; depth++) {
                int frame = random.nextInt(depth < 3 ? 4 : sites.size());
                node = tree.child(node, frame);
                path.addAll(0, List.of(sites.get(frame), frame % 3 == 0));
            }
            tree.add(node, 1, 7);
            expected.merge(path, 1L, Long::sum);
        }

        List<StackTreeRecord> records = write(new Stacks(tree, sites));

        assertThat(records)
                .hasSizeGreaterThan(1)
                .allMatch(record -> record.series().equals(SERIES) && record.downSampled());
        assertThat(read(records)).isEqualTo(expected);
    }

    @Test
    void stackWhoseNamesOverflowARecordKeepsItsInnerFramesAndItsSamples() throws Exception {
        List<Site> sites = sites(1000, 4000);
        SiteTree tree = new SiteTree();
        int node = MergedStacks.NO_PARENT;
        for (int frame = 0; frame < sites.size(); frame++) node = tree.child(node, frame);
        tree.add(node, 5, 35);

        Map<List<Object>, Long> stacks = read(write(new Stacks(tree, sites)));

        assertThat(stacks.values()).containsExactly(5L);
        assertThat(stacks.keySet().iterator().next().get(0)).isEqualTo(sites.get(999));
    }

    private static List<Site> sites(int count, int nameChars) {
        return IntStream.range(0, count)
                .mapToObj(i -> i % 5 == 4
                        ? Site.inModule(
                                new MappedModule("libc", "ab", Kind.NATIVE),
                                i - 4L,
                                i % 2 == 0 ? null : new FileMapping(0, 4096L * i))
                        : Site.resolved(
                                new Position(
                                        SourceFunction.named(i + "測".repeat(nameChars)),
                                        "a",
                                        i,
                                        2,
                                        i,
                                        false,
                                        i % 2 == 0,
                                        null),
                                Kind.BASELINE,
                                "C1",
                                false))
                .toList();
    }

    private static List<StackTreeRecord> write(MergedStacks stacks) throws BadRecordException {
        List<byte[]> bytes = new ArrayList<>();
        StackTreeWriter.write(SERIES, stacks, bytes::add);
        assertThat(bytes).allMatch(record -> record.length <= Limits.MAX_RECORD_BYTES);
        List<StackTreeRecord> records = new ArrayList<>();
        for (byte[] record : bytes) records.add(new StackTreeRecord(record));
        return records;
    }

    private static Map<List<Object>, Long> read(List<StackTreeRecord> records) {
        Map<List<Object>, Long> stacks = new HashMap<>();
        for (StackTreeRecord record : records) {
            SiteTree tree = record.tree();
            for (int leaf = 0; leaf < tree.nodeCount(); leaf++) {
                assertThat(tree.weight(leaf)).isEqualTo(7 * tree.samples(leaf));
                List<Object> path = new ArrayList<>();
                for (int node = leaf; node >= 0; node = tree.parent(node))
                    path.addAll(List.of(record.siteOf(tree.frame(node)), record.isInlined(tree.frame(node))));
                if (tree.samples(leaf) > 0) stacks.merge(path, tree.samples(leaf), Long::sum);
            }
        }
        return stacks;
    }
}
