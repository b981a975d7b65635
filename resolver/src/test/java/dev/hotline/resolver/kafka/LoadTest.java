package dev.hotline.resolver.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LoadTest {
    @Test
    void eachPartitionsHeaviestServiceOfTheLastMinuteIsReportedWithItsShare() {
        AtomicLong nowNanos = new AtomicLong();
        Load load = new Load(nowNanos::get);
        for (int batch = 0; batch < 45; batch++) load.add("hot", 3, TimeUnit.SECONDS.toNanos(1));
        load.add("cool", 3, TimeUnit.SECONDS.toNanos(5));
        load.add("cool", 4, TimeUnit.SECONDS.toNanos(6));

        nowNanos.set(TimeUnit.MINUTES.toNanos(1));
        assertThat(load.heavyServices())
                .containsExactly(new Load.Heavy("hot", 3, 0.75), new Load.Heavy("cool", 4, 0.1));

        nowNanos.set(TimeUnit.MINUTES.toNanos(2));
        assertThat(load.heavyServices()).isEmpty();
    }
}
