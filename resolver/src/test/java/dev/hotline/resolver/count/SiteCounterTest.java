package dev.hotline.resolver.count;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SiteCounterTest {
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void agreesWithASortedMapAcrossClearing(long seed) {
        Random random = new Random(seed);
        SiteCounter counter = new SiteCounter();
        for (int round = 0; round < 6; round++) {
            Map<Integer, Counts> expected = new TreeMap<>();
            for (int add = random.nextInt(3000), siteCount = 1; add > 0; add--, siteCount += random.nextInt(2)) {
                long period = counter.reserve(siteCount, random.nextInt(1000));
                int siteId = random.nextInt(siteCount);
                long weight = random.nextLong(1L << 40);
                int broken = random.nextInt(2);
                counter.addSample(siteId, siteId);
                counter.addTotal(siteId, 3);
                counter.addTotal(random.nextInt(siteCount), 0);
                counter.addDoubt(
                        SiteCounter.Extra.BROKEN, SiteCounter.Extra.BROKEN_WEIGHT, siteId, broken, broken * weight);
                counter.add(SiteCounter.Extra.SELF_WEIGHT, siteId, weight - period);
                counter.add(SiteCounter.Extra.CHARGED_WEIGHT, siteId, 2 * weight - period);
                counter.add(SiteCounter.Extra.TOTAL_WEIGHT, siteId, 3 * (weight - period));
                counter.addDoubt(
                        SiteCounter.Extra.UNCONFIRMED,
                        SiteCounter.Extra.UNCONFIRMED_WEIGHT,
                        siteId,
                        1 - broken,
                        (1 - broken) * weight);
                expected.merge(
                        siteId,
                        new Counts(
                                1,
                                1,
                                3,
                                weight,
                                2 * weight,
                                3 * weight,
                                new Amount(1 - broken, (1 - broken) * weight),
                                new Amount(broken, broken * weight),
                                Amount.ZERO),
                        Counts::plus);
            }
            Map<Integer, Counts> walked = new LinkedHashMap<>();

            counter.forEach(walked::put);

            assertThat(List.copyOf(walked.entrySet())).isEqualTo(List.copyOf(expected.entrySet()));
            assertThat(counter.rowCount()).isEqualTo(expected.size());
            counter.clear();
        }
    }
}
