package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Limits;
import dev.hotline.model.Site;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DownSamplingTest {
    private static final int BUDGET = 4000;
    private static final int BATCH_SAMPLES = 1024;
    private static final long OTHER_ADDRESS = 0x9000;

    /** Every other sample is in the function, as when two threads take turns, and weighs three times the rest. */
    private static byte[] batch(int sampleCount) {
        SampleBatch.Builder batch = Wire.batch(1, 1, 0)
                .addAddressDeltas(OTHER_ADDRESS)
                .addNodeClimbs(1)
                .addNodeAddresses(1)
                .clearSampleNodes()
                .clearSampleTimeDeltasNanos();
        for (int sample = 0; sample < sampleCount; sample++)
            batch.addSampleTimeDeltasNanos(1).addSampleNodes(sample % 2).addSampleWeights(sample % 2 == 0 ? 3 : 1);
        return Wire.bytes(batch);
    }

    private static Tally count(int sampleCount) throws BadRecordException {
        PartitionResolver resolver =
                new Resolver(TableStore.inHeap(1 << 20), new ResolverSettings(Set.of(), BUDGET)).newPartition();
        resolver.addCode(0, 0, Wire.bytes(Wire.load(1, 1, "hot")));
        for (int left = sampleCount; left > 0; left -= BATCH_SAMPLES)
            resolver.countBatch(0, batch(Math.min(left, BATCH_SAMPLES)));
        Tally tally = new Tally();
        resolver.flush(tally);
        return tally;
    }

    @Test
    void stacksAreExactUpToTheBudgetAndNoFurther() throws Exception {
        assertThat(count(BUDGET).stacks.values())
                .containsExactlyInAnyOrder(List.of(2000L, 6000L), List.of(2000L, 2000L));
        assertThat(count(BUDGET).downSampled).isFalse();
        assertThat(count(BUDGET + 1).downSampled).isTrue();
    }

    @Test
    void smallBatchOfVeryDeepStacksStaysSmallAndExact() throws Exception {
        PartitionResolver resolver = new Resolver(
                        TableStore.inHeap(1 << 20), new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS))
                .newPartition();
        resolver.addCode(0, 0, Wire.bytes(Wire.load(1, 1, "hot")));
        SampleBatch.Builder batch = Wire.batch(1, 1, 0);
        for (int depth = 1; depth < Limits.MAX_STACK_DEPTH; depth++)
            batch.addNodeClimbs(0).addNodeAddresses(0);
        for (int sample = 0; sample < 20_000; sample++)
            batch.addSampleTimeDeltasNanos(1).addSampleNodes(Limits.MAX_STACK_DEPTH - 1);
        Tally tally = new Tally();

        resolver.countBatch(0, Wire.bytes(batch));

        assertThat(resolver.pendingRows()).isLessThan(150_000);
        resolver.flush(tally);
        assertThat(tally.stacks.values()).containsExactlyInAnyOrder(List.of(1L, 1L), List.of(20_000L, 20_000L));
    }

    @Test
    void inlinedCallsBringOnAFlushBeforeTheirTreeFillsTheHeap() throws Exception {
        PartitionResolver resolver = new Resolver(
                        TableStore.inHeap(1 << 20), new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS))
                .newPartition();
        SourceFunction function = SourceFunction.named("hot");
        Position inner = Position.somewhereIn(function);
        for (int depth = 0; depth < 200; depth++)
            inner = Position.somewhereIn(function).withInlinedInto(inner);
        CodeRecord.Builder code = Wire.load(1, 1, "hot");
        code.getEventsBuilder(0)
                .setLoad(new TableBuilder(function)
                        .row(0, inner)
                        .build(Kind.OPTIMIZED, null)
                        .toWire());
        resolver.addCode(0, 0, Wire.bytes(code));
        // 100 stacks of 100 frames, each under a root of its own, are 2 million nodes.
        SampleBatch.Builder batch = Wire.batch(1, 1, 0);
        for (int stack = 1, depth = 1; stack <= 100; stack++, depth = 101) {
            batch.addAddressDeltas(OTHER_ADDRESS).addNodeClimbs(depth).addNodeAddresses(stack);
            for (int frame = 0; frame < 100; frame++) batch.addNodeClimbs(0).addNodeAddresses(0);
            batch.addSampleTimeDeltasNanos(1).addSampleNodes(101 * stack);
        }

        resolver.countBatch(0, Wire.bytes(batch));

        assertThat(resolver.pendingRows()).isGreaterThan(10_000);
    }

    @Test
    void stackKeepsItsShareOfTheWeightThroughManyDoublings() throws Exception {
        int sampleCount = 200 * BATCH_SAMPLES;

        Map<Boolean, Long> weightByIsHot = count(sampleCount).stacks.entrySet().stream()
                .collect(Collectors.toMap(
                        stack -> ((Site) stack.getKey().get(1)).reason() == null,
                        stack -> stack.getValue().get(1)));

        assertThat(weightByIsHot.get(true) + weightByIsHot.get(false)).isEqualTo(2L * sampleCount);
        assertThat(weightByIsHot.get(true) / (2.0 * sampleCount)).isBetween(0.72, 0.78);
    }
}
