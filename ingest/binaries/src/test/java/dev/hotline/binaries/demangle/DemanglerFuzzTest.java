package dev.hotline.binaries.demangle;

import static dev.hotline.testkit.Fuzzing.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class DemanglerFuzzTest {
    /** {@code DemanglerTest} holds each seed to its name. */
    static Stream<byte[]> demangler() {
        return KnownNames.all().stream().map(known -> known.symbol().getBytes(UTF_8));
    }

    @MethodSource
    @FuzzTest
    void demangler(byte[] input) throws Throwable {
        check(() -> assertThat(Demangler.demangle(new String(input, UTF_8))).isNotNull());
    }
}
