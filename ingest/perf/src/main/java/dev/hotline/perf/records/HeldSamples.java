package dev.hotline.perf.records;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Samples on the heap, which share the arrays of equal stacks. They take about a hundredth of what their stack copies did. */
public final class HeldSamples {
    final List<StackSample> samples = new ArrayList<>();
    final SampledAddresses addresses = new SampledAddresses();
    private final Map<LongBuffer, long[]> stacks = new HashMap<>();

    /** In order of time. */
    public void add(StackSample sample) {
        long[] stack = stacks.computeIfAbsent(LongBuffer.wrap(sample.addresses()), first -> {
            addresses.add(first.array(), first.limit());
            return first.array();
        });
        samples.add(sample.withStack(stack, stack.length, sample.isCut()));
    }
}
