package dev.hotline.bench;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a real capture of one process sends. The changes and the stacks are in order of time. */
record Snapshot(List<CodeEvent> code, List<PlainStack> stacks, List<NativeTable> symbols) {
    static Snapshot of(Path path) throws IOException {
        List<byte[]> codeRecords = new ArrayList<>();
        List<byte[]> batchRecords = new ArrayList<>();
        MemorySink sink =
                new MemorySink((topic, _, record) -> (topic == Topic.CODE ? codeRecords : batchRecords).add(record));
        Capture capture = new Capture(path, JitOptions.DEFAULT.withUnsampledCode(), _ -> {});
        List<NativeTable> symbols = capture.readSymbols(
                SymbolSettings.of(List.of(), Machine.WORKLOADS.resolve("cache"), Map.of()), _ -> {});
        try (HotlineProducer producer = HotlineProducer.builder().blocking().writeTo(sink)) {
            capture.replay(producer, new ProcessLabels("capture", "", Map.of()), Instant.now(), () -> {});
        }
        // A second epoch repeats the live code.
        Set<CodeEvent> code = new LinkedHashSet<>();
        for (byte[] record : codeRecords)
            code.addAll(CodeRecord.parseFrom(record).getEventsList());
        List<PlainStack> stacks = new ArrayList<>();
        for (byte[] record : batchRecords) stacks.addAll(PlainStack.allOf(SampleBatch.parseFrom(record)));
        stacks.sort(Comparator.comparingLong(PlainStack::timeNanos));
        return new Snapshot(
                code.stream()
                        .sorted(Comparator.comparingLong(CodeEvent::getTimeNanos))
                        .toList(),
                stacks,
                symbols);
    }
}
