package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.runtimes.JitOptions;
import dev.hotline.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Leaving out the tables and the rows that no sample needs must change no answer. */
class SampledTablesTest {
    private static void assertSameAsWithAllCode(Path capture) throws IOException {
        Result whole = Result.of(capture, JitOptions.DEFAULT.withUnsampledCode());
        Result sampled = Result.of(capture);

        assertThat(sampled.profile().events().getFirst().lines())
                .isNotEmpty()
                .isEqualTo(whole.profile().events().getFirst().lines());
        assertThat(sampled.stacks()).isEqualTo(whole.stacks());
        assertThat(sampled.warnings()).isEqualTo(whole.warnings());
    }

    @Test
    void exampleWithV8sLog() throws IOException {
        assertSameAsWithAllCode(Path.of(System.getProperty("hotline.home"), "deploy/examples/routes"));
    }

    @TestFactory
    Stream<DynamicTest> publicCaptures() {
        return DynamicTest.stream(
                Stream.of("node-churn", "node-inlining", "node-latest", "node-latest-real", "node-real"),
                name -> name,
                name -> assertSameAsWithAllCode(Checkout.publicFile("captures/" + name)));
    }
}
