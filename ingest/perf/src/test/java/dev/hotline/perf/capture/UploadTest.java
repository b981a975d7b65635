package dev.hotline.perf.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.hotline.formats.imported.ScriptMaps;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UploadTest {
    @ParameterizedTest
    @CsvSource({
        "UTF-16, UTF-16",
        "x-UTF-16LE-BOM, UTF-16",
        "UTF-16LE, UTF-16LE",
        "UTF-16BE, UTF-16BE",
        "X-UTF-32LE-BOM, UTF-32"
    })
    void wideEncodingsAreNamed(Charset encoding, String name) {
        for (String text : List.of("main;a 1\n", "{\"nodes\": []}"))
            assertThatThrownBy(() -> Upload.read(text.getBytes(encoding), Instant.EPOCH, ScriptMaps.NONE, _ -> {}))
                    .hasMessageContaining("iconv -f " + name + " ");
    }

    @Test
    void zstdIsNamed() {
        assertThatThrownBy(() -> Upload.read(
                        Zstd.compress("main;a 1\n".getBytes(UTF_8)), Instant.EPOCH, ScriptMaps.NONE, _ -> {}))
                .hasMessageContaining("compressed with zstd");
    }
}
