package dev.hotline.resolver.space;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.space.Entry;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AddressSpaceTest {
    private static final int FILE = 1;
    private static final int OLD = 2;
    private static final int NEW = 3;

    static LongStream seeds() {
        return LongStream.range(0, 48);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void agreesWithAScanOfEveryChange(long seed) {
        Random random = new Random(seed);
        int span = seed % 2 == 0 ? 300 : 30_000;
        long base = new long[] {0, 0x7f00_0000_0000L, Long.MAX_VALUE - span / 2, -span}[(int) (seed / 2 % 4)];
        int changeCount = span == 300 ? 200 : 3000;
        AddressSpace space = new AddressSpace();
        NaiveSpace<Integer> naive = new NaiveSpace<>();
        for (int id = 1; id <= changeCount; id++) {
            // Every third seed has times that step back a little.
            long timeNanos = id / 2L - (seed % 3 == 0 ? random.nextInt(4) : 0);
            int start = random.nextInt(span);
            long address = base + start;
            long sizeBytes = 1L + random.nextInt(Math.min(span - start, random.nextInt(400) == 0 ? span : 20));
            switch (random.nextInt(10)) {
                case 0 -> {
                    space.unload(timeNanos, address, sizeBytes);
                    naive.unload(timeNanos, address, sizeBytes);
                }
                case 1 -> {
                    long from = naive.anyStart(random) + (random.nextInt(8) == 0 ? 1 : 0);
                    space.move(timeNanos, from, address, sizeBytes);
                    naive.move(timeNanos, from, address, sizeBytes);
                }
                case 2, 3 -> {
                    space.map(timeNanos, address, sizeBytes, 1000, id);
                    naive.map(timeNanos, address, sizeBytes, 1000, id);
                }
                default -> {
                    space.load(timeNanos, address, sizeBytes, id);
                    naive.load(timeNanos, address, sizeBytes, id);
                }
            }
        }

        long[] addresses = IntStream.concat(IntStream.of(0, span - 1), random.ints(300, 0, span))
                .distinct()
                .sorted()
                .mapToLong(at -> base + at)
                .toArray();
        int[] ids = new int[addresses.length];
        long[] offsets = new long[addresses.length];
        for (int round = 0; round < 10; round++) {
            long firstNanos = random.nextInt(changeCount / 2 + 5) - 3L;
            long lastNanos = firstNanos + (round % 2) * 3L;
            space.findAll(addresses, addresses.length, firstNanos, lastNanos, ids, offsets);
            for (int i = 0; i < addresses.length; i++) {
                Entry entry = space.find(addresses[i], firstNanos, lastNanos);
                assertThat(ids[i]).isEqualTo(entry == null ? AddressSpace.NOTHING : entry.id());
                if (entry != null) assertThat(offsets[i]).isEqualTo(entry.offsetOf(addresses[i]));
                if (entry != null && entry.id() == AddressSpace.CHANGING && lastNanos > firstNanos) continue;
                for (long timeNanos = firstNanos; timeNanos <= lastNanos; timeNanos++) {
                    assertThat(entry == null ? null : new NaiveSpace.Found<>(entry.id(), entry.offsetOf(addresses[i])))
                            .as("address %x at %d", addresses[i], timeNanos)
                            .isEqualTo(naive.find(addresses[i], timeNanos));
                }
            }
        }
    }

    @Test
    void moveThatTheOpeningAlreadyHeldChangesNothing() {
        AddressSpace space = new AddressSpace();
        space.load(10, 500, 16, OLD);

        space.move(10, 100, 500, 16);

        assertThat(space.find(500, 11, 11).id()).isEqualTo(OLD);
    }

    @Test
    void reusedAddressResolvesToTheCodeLiveAtSampleTime() {
        AddressSpace space = new AddressSpace();
        space.map(0, 0, 1000, 0, FILE);
        space.load(10, 100, 100, OLD);
        space.load(20, 150, 100, NEW);

        assertThat(LongStream.of(9, 10, 19, 20)
                        .mapToObj(time -> space.find(160, time, time).id()))
                .containsExactly(FILE, OLD, OLD, NEW);
        assertThat(space.find(100, 20, 20).id()).isEqualTo(FILE);
        assertThat(space.find(160, 10, 19).id()).isEqualTo(OLD);
        assertThat(space.find(160, 19, 20).id()).isEqualTo(AddressSpace.CHANGING);
    }
}
