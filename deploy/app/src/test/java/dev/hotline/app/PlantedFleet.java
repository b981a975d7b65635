package dev.hotline.app;

import dev.hotline.producer.CodeSource;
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
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Five services of three pods. Each spends most of its time in a file of its own, and 40% in one library. Version v2 of
 * {@code cart} has a new hot line, which runs on one thread of one pod.
 */
final class PlantedFleet {
    static final List<String> SERVICES = List.of("ads", "cart", "login", "mail", "search");
    static final String LIBRARY_FILE = "/srv/node_modules/left-pad/index.js";
    static final String HOT_POD = "cart-<b>2";
    static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    static final long SAMPLES = 5 * 3 * 1000 + 3 * 1000 + 2000;

    private static final Event CPU = new Event("cpu-clock", "nanoseconds");
    private static final long PERIOD_NANOS = 10_000_000;

    /** A whole minute, some minutes ago. v1 runs in it, and v2 in the next. */
    final Instant start = Instant.now().truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofMinutes(4));

    void send(String bootstrap) {
        try (HotlineProducer producer =
                HotlineProducer.builder().blocking().spread(3).connect(bootstrap)) {
            for (int pod = 1; pod <= 3; pod++) {
                for (String service : SERVICES) run(producer, service, "v1", pod);
                run(producer, "cart", "v2", pod);
            }
        }
    }

    private static Code codeAt(String function, String file, int... lines) {
        SourceFunction source = new SourceFunction(function, file, 1, 1);
        TableBuilder table = new TableBuilder(source);
        for (int row = 0; row < lines.length; row++) table.row(0x10 * row, Position.at(source, file, lines[row], 5));
        return table.build(Kind.OPTIMIZED, "TurboFan");
    }

    private void run(HotlineProducer producer, String service, String version, int podNumber) {
        String pod = service.equals("cart") && podNumber == 2 ? HOT_POD : service + "-" + podNumber;
        long startNanos = TimeUnit.SECONDS.toNanos(start.getEpochSecond() + (version.equals("v1") ? 0 : 60));
        String file = "/srv/" + service + ".js";
        CodeSource code = changes -> {
            changes.load(0, 0x1000, 0x100, codeAt("serve", file, 2, 3, 4));
            changes.load(0, 0x2000, 0x100, codeAt("pad", LIBRARY_FILE, 7));
            changes.load(0, 0x3000, 0x100, codeAt("reprice", file, 20, 21));
        };
        try (ProfiledProcess process = producer.process(
                new ProcessLabels(service, version, Map.of("host", "node-" + podNumber, "pod", pod)),
                code,
                nanos -> startNanos + nanos)) {
            for (int i = 0; i < 1000; i++) {
                long timeNanos = 60_000_000L * i;
                Sample sample = i % 10 < 4
                        ? Sample.of(CPU, timeNanos, PERIOD_NANOS, 0x2000, 0x1010)
                        : Sample.of(CPU, timeNanos, PERIOD_NANOS, 0x1000);
                if (service.equals("mail") && podNumber == 1 && i < 20)
                    sample = sample.inSpan(TRACE, "00f067aa0ba902b7");
                process.sample(sample.onThread(1, "main"));
                if (!version.equals("v2") || !pod.equals(HOT_POD)) continue;
                for (long address : List.of(0x3010L, i % 10 == 0 ? 0x3000L : 0x3010L))
                    process.sample(Sample.of(CPU, timeNanos, PERIOD_NANOS, address, 0x1020)
                            .onThread(2, "pricer"));
            }
        }
    }
}
