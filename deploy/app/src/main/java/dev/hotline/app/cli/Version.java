package dev.hotline.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The release, as the build wrote it down. */
public final class Version {
    private Version() {}

    public static String text() {
        try (InputStream in = requireNonNull(Version.class.getResourceAsStream("version.txt"))) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void bindTo(MeterRegistry registry) {
        Gauge.builder("hotline.build.info", () -> 1)
                .description("The release that runs")
                .tag("version", text())
                .register(registry);
    }
}
