package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

class IngestQueryFuzzTest {
    static Stream<byte[]> ingestQuery() {
        return Stream.of("service=shop&version=2&label=host=a&label=zone=b&keep_time=true".getBytes(UTF_8));
    }

    static Map<String, List<String>> parametersOf(byte[] input) {
        Map<String, List<String>> given = new HashMap<>();
        for (String pair : new String(input, UTF_8).split("&", -1)) {
            String[] parts = pair.split("=", 2);
            given.computeIfAbsent(parts[0], _ -> new ArrayList<>()).add(parts.length == 1 ? "" : parts[1]);
        }
        return given;
    }

    @MethodSource
    @FuzzTest
    void ingestQuery(byte[] input) {
        Map<String, List<String>> given = parametersOf(input);
        try {
            assertThat(IngestQuery.read(given, false).naming().fallback().service())
                    .isNotEmpty();
        } catch (Refusal refused) {
            assertThat(refused.getMessage()).isNotBlank();
        }
    }

    @Test
    void seedIsAccepted() {
        IngestQuery query =
                IngestQuery.read(parametersOf(ingestQuery().findFirst().orElseThrow()), false);

        assertThat(query.meaning()).isEqualTo("[\"shop\",\"2\",true,\"host\",\"a\",\"zone\",\"b\"]");
    }
}
