package dev.hotline.bench;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a real capture of one process tells the client. The changes and the stacks are in order of time. */
record Snapshot(List<CodeEvent> code, List<PlainStack> stacks, List<NativeTable> symbols) {
    static Snapshot of(Path path) throws IOException {
        Capture capture = new Capture(path, JitOptions.DEFAULT.withUnsampledCode(), _ -> {});
        List<NativeTable> symbols = capture.readSymbols(
                SymbolSettings.of(List.of(), Machine.WORKLOADS.resolve("cache"), Map.of()), _ -> {});
        Map<Epoch, RawEpoch> epochs = new LinkedHashMap<>();
        try (HotlineProducer producer = HotlineProducer.builder()
                .blocking()
                .observe(epoch -> epochs.computeIfAbsent(epoch, RawEpoch::new))
                .writeTo(new MemorySink((_, _, _) -> {}))) {
            capture.replay(producer, new ProcessLabels("capture", "", Map.of()), Instant.now(), () -> {});
        }
        return new Snapshot(
                epochs.values().stream()
                        .flatMap(epoch -> epoch.changes.stream())
                        // A second epoch repeats the live code.
                        .distinct()
                        .sorted(Comparator.comparingLong(CodeEvent::getTimeNanos))
                        .toList(),
                epochs.values().stream()
                        .flatMap(epoch -> epoch.stacks.stream())
                        .sorted(Comparator.comparingLong(PlainStack::timeNanos))
                        .toList(),
                symbols);
    }
}
