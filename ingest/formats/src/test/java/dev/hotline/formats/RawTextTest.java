package dev.hotline.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hotline.files.bytes.FileWindow;
import dev.hotline.files.bytes.RawText;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pprof.PprofReader;
import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.Pprof;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class RawTextTest {
    @Test
    void onlyTheBytesThatAreNotUtf8AreSpeltOut() {
        assertThat(RawText.of("grün \uFFFD".getBytes(UTF_8))).isEqualTo("grün \uFFFD");
        assertThat(RawText.of(new byte[] {'a', (byte) 0xC3, (byte) 0xBC, (byte) 0xE2, (byte) 0x82}))
                .isEqualTo("aü\\xE2\\x82");
        assertThat(FileWindow.textAt(ByteBuffer.wrap("-grön\0x".getBytes(ISO_8859_1)), 1))
                .isEqualTo("gr\\xF6n");
    }

    @Test
    void longRunOfBadBytesIsCutPastTheLimitOfNames() {
        assertThat(RawText.of("ö".repeat(1 << 20).getBytes(ISO_8859_1))).hasSize(2 * Limits.MAX_TEXT_CHARS);
    }

    @Test
    void pprofsFunctionsInLatin1StayApart() throws IOException {
        Pprof.Profile.Builder pprof = Pprof.Profile.newBuilder();
        for (String text : List.of("", "grön", "grün")) pprof.addStrings(ByteString.copyFrom(text, ISO_8859_1));
        pprof.addValueTypesBuilder();
        for (int id = 1; id <= 2; id++) {
            pprof.addFunctionsBuilder().setId(id).setNameString(id);
            pprof.addLocationsBuilder().setId(id).addLinesBuilder().setFunctionId(id);
            pprof.addSamplesBuilder().addLocationIds(id).addValues(1);
        }

        assertThat(PprofReader.read(pprof.build().toByteArray(), 1L << 60, ScriptMaps.AS_STATED, _ -> {})
                        .processes()
                        .getFirst()
                        .entries())
                .map(entry -> entry.addresses()[0])
                .hasSize(2)
                .doesNotHaveDuplicates();
    }
}
