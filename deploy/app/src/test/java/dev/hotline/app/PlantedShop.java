package dev.hotline.app;

import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A make-believe service with exact counts, and with markup in every name that a producer can choose. */
final class PlantedShop {
    static final String MARKUP = "<img src=x><script>alert(1)'; --";
    static final String SERVICE = "shop " + MARKUP;
    static final String FUNCTION = "price " + MARKUP;
    static final String FILE = "cart " + MARKUP + ".js";
    static final String COMMENT = "// </span>" + MARKUP;

    private static final Event CPU = new Event("cpu-clock", "nanoseconds");
    private static final int COLUMN = 3;
    private static final long ADDRESS = 0x1000;
    private static final int LINE_BYTES = 0x10;

    private PlantedShop() {}

    static void writeSource(Path root) throws IOException {
        Files.write(root.resolve(FILE), List.of("  load(); " + COMMENT, "  tax();", "  round();", "  log();"));
    }

    /** Sends one version, with that many samples on each line from the first. */
    static void send(HotlineProducer producer, String version, int... samplesByLine) {
        send(producer, version, sample -> sample, samplesByLine);
    }

    static void sendOverTenSeconds(HotlineProducer producer, String version, int... samplesByLine) {
        send(producer, version, sample -> sample.spanning(10_000_000_000L), samplesByLine);
    }

    private static void send(
            HotlineProducer producer, String version, UnaryOperator<Sample> timed, int[] samplesByLine) {
        SourceFunction function = new SourceFunction(FUNCTION, FILE, 1, 1);
        TableBuilder table = new TableBuilder(function);
        for (int index = 0; index < samplesByLine.length; index++) {
            table.row(index * LINE_BYTES, Position.at(function, FILE, index + 1, COLUMN));
        }
        Code code = table.build(Kind.OPTIMIZED, "<b>tier");
        long sizeBytes = (long) samplesByLine.length * LINE_BYTES;
        long nowNanos = System.nanoTime();
        try (ProfiledProcess process = producer.process(
                new ProcessLabels(SERVICE, version, Map.of()),
                epoch -> epoch.load(nowNanos, ADDRESS, sizeBytes, code))) {
            for (int index = 0; index < samplesByLine.length; index++) {
                Sample sample = Sample.of(CPU, nowNanos + 1, 1_000_000, ADDRESS + (long) index * LINE_BYTES);
                for (int count = 0; count < samplesByLine[index]; count++) process.sample(timed.apply(sample));
            }
        }
    }
}
