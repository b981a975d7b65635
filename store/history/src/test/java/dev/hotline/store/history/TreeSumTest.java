package dev.hotline.store.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.TreeBytes;
import dev.hotline.store.profile.blend.Factor;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeSumTest {
    private static final int ROOTS = 5;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void thinnedSumKeepsItsTotalsItsHotStackAndItsProportions(long seed) {
        Random random = new Random(seed);
        boolean hasOnePeriod = seed % 2 == 1;
        TreeSum exact = new TreeSum(Integer.MAX_VALUE);
        TreeSum thinned = new TreeSum(20_000);
        for (int minute = 0; minute < 30; minute++) {
            SiteTree tree = new SiteTree();
            tree.add(tree.child(MergedStacks.NO_PARENT, ROOTS), 500, 500_000);
            for (int sample = 0; sample < 1000; sample++) {
                int root = random.nextInt(1 + random.nextInt(ROOTS));
                int node = tree.child(MergedStacks.NO_PARENT, root);
                for (int depth = random.nextInt(12); depth > 0; depth--) node = tree.child(node, random.nextInt(20));
                tree.add(node, 1, hasOnePeriod ? 1000 : 1 + random.nextInt(200 * (1 + root)));
            }
            byte[] stored = TreeBytes.write(tree, 20, frame -> frame, _ -> false, Amount.ZERO);
            exact.add(stored, TreeBytes.numberSites(stored, id -> (int) id), Factor.ONE);
            thinned.add(stored, TreeBytes.numberSites(stored, id -> (int) id), Factor.ONE);
        }

        assertThat(exact.tree().nodeCount()).isGreaterThan(100_000);
        assertThat(exact.estimated()).isEqualTo(Amount.ZERO);
        assertThat(thinned.tree().nodeCount()).isBetween(5000, 20_000);
        assertThat(thinned.estimated().samples()).isBetween(20_000L, 45_000L);
        long[] expected = byRoot(exact.tree(), true);
        long[] found = byRoot(thinned.tree(), true);
        assertThat(found[ROOTS]).isEqualTo(expected[ROOTS]);
        for (int root = 0; root < ROOTS; root++)
            assertThat((double) found[root] / (double) expected[root]).isBetween(0.9, 1.1);
        for (boolean ofWeight : List.of(true, false)) {
            assertThat(LongStream.of(byRoot(thinned.tree(), ofWeight)).sum())
                    .isEqualTo(LongStream.of(byRoot(exact.tree(), ofWeight)).sum());
        }
    }

    private static long[] byRoot(SiteTree tree, boolean ofWeight) {
        long[] sums = new long[ROOTS + 1];
        for (int node = 0; node < tree.nodeCount(); node++) {
            int root = node;
            while (tree.parent(root) != MergedStacks.NO_PARENT) root = tree.parent(root);
            sums[tree.frame(root) / 2] += ofWeight ? tree.weight(node) : tree.samples(node);
        }
        return sums;
    }
}
