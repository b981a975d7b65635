package dev.hotline.resolver;

import dev.hotline.producer.CodeChanges;
import dev.hotline.producer.Event;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.MappingEntries;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A producer of format 1, with generated code alone. It cuts a batch of each event when told to. */
final class AddressRecords implements CodeChanges {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Taken(Event event, long timeNanos, long weight, int thread, String route, int flags, long[] stack) {}

    private final Epoch epoch;
    private final CodeRecord.Builder code = CodeRecord.newBuilder().setFormat(1);
    private final List<Taken> samples = new ArrayList<>();

    AddressRecords(Epoch epoch) {
        this.epoch = epoch;
    }

    private CodeEvent.Builder change(long timeNanos, long address, long sizeBytes) {
        return code.addEventsBuilder()
                .setTimeNanos(timeNanos)
                .setAddress(address)
                .setSizeBytes(sizeBytes);
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code loaded) {
        change(timeNanos, address, sizeBytes).setLoad(loaded.toWire());
    }

    @Override
    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        change(timeNanos, toAddress, sizeBytes).getMoveBuilder().setFromAddress(fromAddress);
    }

    @Override
    public void unload(long timeNanos, long address, long sizeBytes) {
        change(timeNanos, address, sizeBytes).setUnload(CodeEvent.Unload.getDefaultInstance());
    }

    @Override
    public void map(long timeNanos, long address, long sizeBytes, MappedModule module, long moduleOffset) {
        change(timeNanos, address, sizeBytes)
                .setMapping(MappingEntries.toWire(module, null).getMapping().toBuilder()
                        .setModuleOffset(moduleOffset));
    }

    void sample(Taken sample) {
        samples.add(sample);
    }

    void sendTo(MemorySink sink, boolean closesEpoch) {
        code.setEpoch(epoch).setSequence(code.getSequence() + 1);
        long codeOffset = sink.send(Topic.CODE, 0, Wire.bytes(code)).join();
        code.clearEvents();
        BatchHeader.Builder header = BatchHeader.newBuilder()
                .setEpoch(epoch)
                .setEvent("none")
                .setCodeSequence(code.getSequence())
                .setCodeOffset(codeOffset);
        samples.stream()
                .collect(Collectors.groupingBy(Taken::event))
                .values()
                .forEach(ofEvent -> sink.send(Topic.SAMPLES, 0, batchOf(ofEvent, header.clone()))
                        .join());
        samples.clear();
        if (closesEpoch)
            sink.send(
                            Topic.SAMPLES,
                            0,
                            Wire.bytes(SampleBatch.newBuilder().setFormat(1).setHeader(header.setClosesEpoch(true))))
                    .join();
    }

    private static byte[] batchOf(List<Taken> samples, BatchHeader.Builder header) {
        SampleBatch.Builder batch = SampleBatch.newBuilder().setFormat(1);
        List<Long> addresses = samples.stream()
                .flatMap(sample -> LongStream.of(sample.stack).boxed())
                .distinct()
                .sorted()
                .toList();
        for (int at = 0; at < addresses.size(); at++)
            batch.addAddressDeltas(addresses.get(at) - (at == 0 ? 0 : addresses.get(at - 1)));
        // Sorting the paths from the root puts them in pre-order.
        TreeMap<long[], Integer> nodes = new TreeMap<>(Arrays::compare);
        for (Taken sample : samples) {
            for (int depth = 1; depth <= sample.stack.length; depth++)
                nodes.put(Arrays.copyOf(pathOf(sample), depth), 0);
        }
        int depth = 0;
        for (Map.Entry<long[], Integer> node : nodes.entrySet()) {
            long[] path = node.getKey();
            node.setValue(batch.getNodeClimbsCount());
            batch.addNodeClimbs(depth + 1 - path.length).addNodeAddresses(addresses.indexOf(path[path.length - 1]));
            depth = path.length;
        }
        long timeNanos = 0;
        for (Taken sample : samples) {
            header.setEvent(sample.event.name())
                    .setUnit(sample.event.unit())
                    .addLabelSetsBuilder()
                    .addAllLabels(Labels.toWire(Map.of("route", sample.route)));
            batch.addSampleTimeDeltasNanos(sample.timeNanos - timeNanos)
                    .addSampleNodes(nodes.get(pathOf(sample)))
                    .addSampleThreads(sample.thread)
                    .addSampleWeights(sample.weight)
                    .addSampleFlags(sample.flags)
                    .addSampleLabelSets(header.getLabelSetsCount());
            timeNanos = sample.timeNanos;
        }
        return Wire.bytes(batch.setHeader(header));
    }

    private static long[] pathOf(Taken sample) {
        return IntStream.rangeClosed(1, sample.stack.length)
                .mapToLong(depth -> sample.stack[sample.stack.length - depth])
                .toArray();
    }
}
