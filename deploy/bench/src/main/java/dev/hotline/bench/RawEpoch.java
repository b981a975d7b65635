package dev.hotline.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Limits;
import dev.hotline.producer.EpochObserver;
import dev.hotline.producer.Event;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An epoch's raw changes and addresses, which it writes as records of format 1, with generated classes alone. */
final class RawEpoch implements EpochObserver {
    private static final int CODE_RECORD_BYTES = 256 << 10;

    private static final class Node {
        final Map<Long, Node> children = new LinkedHashMap<>();
        int index;
    }

    final List<CodeEvent> changes = new ArrayList<>();
    final List<PlainStack> stacks = new ArrayList<>();

    private final Epoch epoch;
    private final List<Integer> threads = new ArrayList<>();
    private long sequence;

    RawEpoch(Epoch epoch) {
        this.epoch = epoch;
    }

    private static CodeEvent.Builder change(long timeNanos, long address, long sizeBytes) {
        return CodeEvent.newBuilder()
                .setTimeNanos(timeNanos)
                .setAddress(address)
                .setSizeBytes(sizeBytes);
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code code) {
        changes.add(change(timeNanos, address, sizeBytes).setLoad(code.toWire()).build());
    }

    @Override
    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        changes.add(change(timeNanos, toAddress, sizeBytes)
                .setMove(CodeEvent.Move.newBuilder().setFromAddress(fromAddress))
                .build());
    }

    @Override
    public void unload(long timeNanos, long address, long sizeBytes) {
        changes.add(change(timeNanos, address, sizeBytes)
                .setUnload(CodeEvent.Unload.getDefaultInstance())
                .build());
    }

    @Override
    public void map(long timeNanos, long address, long sizeBytes, MappedModule module, long moduleOffset) {
        changes.add(change(timeNanos, address, sizeBytes)
                .setMapping(CodeEvent.Mapping.newBuilder()
                        .setModule(requireNonNullElse(module.path(), ""))
                        .setBuildId(requireNonNullElse(module.buildId(), ""))
                        .setKindValue(module.kind().wireNumber())
                        .setModuleOffset(moduleOffset))
                .build());
    }

    @Override
    public void sample(Event event, long timeNanos, long weight, int threadId, long[] stack, int depth) {
        if (event.equals(SimulatedProcess.REST_OF_EPOCH)) return;
        stacks.add(new PlainStack(timeNanos, weight, Arrays.copyOf(stack, depth)));
        threads.add(threadId);
    }

    /** Writes all that has come since the last call: the code, and then one batch. */
    void write(Phase phase, SimulatedService.Receiver receiver) throws IOException {
        for (int start = 0, end; start < changes.size(); start = end) {
            long sizeBytes = changes.get(start).getSerializedSize();
            for (end = start + 1;
                    end < changes.size() && (sizeBytes += changes.get(end).getSerializedSize()) <= CODE_RECORD_BYTES; )
                end++;
            CodeRecord record = CodeRecord.newBuilder()
                    .setFormat(Limits.FORMAT)
                    .setEpoch(epoch)
                    .setSequence(++sequence)
                    .addAllEvents(changes.subList(start, end))
                    .build();
            receiver.receive(phase, Topic.CODE, record.toByteArray());
        }
        if (!stacks.isEmpty()) receiver.receive(phase, Topic.SAMPLES, batch().toByteArray());
        changes.clear();
        stacks.clear();
        threads.clear();
    }

    private SampleBatch batch() {
        Node root = new Node();
        List<Node> leaves = new ArrayList<>();
        for (PlainStack stack : stacks) {
            Node node = root;
            for (int depth = stack.addresses().length - 1; depth >= 0; depth--)
                node = node.children.computeIfAbsent(stack.addresses()[depth], _ -> new Node());
            leaves.add(node);
        }
        SampleBatch.Builder batch = SampleBatch.newBuilder();
        List<Long> nodeAddresses = new ArrayList<>();
        addBeneath(root, batch, nodeAddresses);
        Map<Long, Integer> indexes = new HashMap<>();
        long previous = 0;
        for (long address :
                nodeAddresses.stream().distinct().sorted(Long::compareUnsigned).toList()) {
            indexes.put(address, indexes.size());
            batch.addAddressDeltas(address - previous);
            previous = address;
        }
        nodeAddresses.forEach(address -> batch.addNodeAddresses(requireNonNull(indexes.get(address))));
        long period = stacks.getFirst().weight();
        boolean isEven = stacks.stream().allMatch(stack -> stack.weight() == period);
        for (int sample = 0; sample < stacks.size(); sample++) {
            long sinceNanos = sample == 0 ? 0 : stacks.get(sample - 1).timeNanos();
            batch.addSampleTimeDeltasNanos(stacks.get(sample).timeNanos() - sinceNanos)
                    .addSampleNodes(leaves.get(sample).index);
            if (!isEven) batch.addSampleWeights(stacks.get(sample).weight());
        }
        return batch.setFormat(Limits.FORMAT)
                .addAllSampleThreads(threads)
                .setHeader(BatchHeader.newBuilder()
                        .setEpoch(epoch)
                        .setEvent(SimulatedProcess.CPU.name())
                        .setUnit(SimulatedProcess.CPU.unit())
                        .setPeriod(period)
                        .setCodeSequence(sequence))
                .build();
    }

    /** Returns how many levels the next node must climb to stand beside the parent's children. */
    private static int addBeneath(Node parent, SampleBatch.Builder batch, List<Long> nodeAddresses) {
        int climb = 0;
        for (Map.Entry<Long, Node> child : parent.children.entrySet()) {
            child.getValue().index = nodeAddresses.size();
            nodeAddresses.add(child.getKey());
            batch.addNodeClimbs(climb);
            climb = 1 + addBeneath(child.getValue(), batch, nodeAddresses);
        }
        return climb;
    }
}
