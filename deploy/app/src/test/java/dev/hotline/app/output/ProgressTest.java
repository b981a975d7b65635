package dev.hotline.app.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void barFollowsTheWorkAndIsErasedAtTheEnd() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console terminal = new Console(
                Map.of(),
                Reader.nullReader(),
                new StringWriter(),
                OutputStream.nullOutputStream(),
                new PrintStream(err, true, UTF_8),
                0,
                true,
                false);

        try (Progress progress = new Progress(terminal, "Resolving", 10, null)) {
            for (int done = 1; done <= 10; done++) {
                progress.step();
                String percent = 10 * done + "%";
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> err.toString(UTF_8).contains(percent));
            }
        }

        assertThat(err.toString(UTF_8)).startsWith("\rResolving").endsWith("\r\033[K");
    }
}
