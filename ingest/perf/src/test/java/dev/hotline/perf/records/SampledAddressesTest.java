package dev.hotline.perf.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SampledAddressesTest {
    private final SampledAddresses sampled = new SampledAddresses();

    @Test
    void rangeIsSampledOnlyIfItHasAFrame() {
        sampled.add(new long[] {0x1010, -0x1000, 0x2000}, 2);

        assertThat(sampled.anyIn(0x1010, 0x1010)).isTrue();
        assertThat(sampled.anyIn(-0x2000, -1)).isTrue();
        assertThat(sampled.anyIn(0, 0x100F)).isFalse();
        assertThat(sampled.anyIn(0x1020, 0x3000)).isFalse();
        assertThat(LongStream.of(0, 0x1010, 0x1020).map(sampled::nextFrom))
                .containsExactly(0x1010L, 0x1010L, Long.MAX_VALUE);
    }

    @Test
    void noFrameIsMissedWhenThereAreTooManyToKeep() {
        long[] addresses = new Random(1).longs(1_200_000, 0, 1L << 32).toArray();
        addresses[0] = 0;

        sampled.add(addresses, addresses.length);

        assertThat(LongStream.of(addresses).allMatch(address -> sampled.anyIn(address, address)))
                .isTrue();
        assertThat(sampled.anyIn(1L << 40, 1L << 41)).isFalse();
    }
}
