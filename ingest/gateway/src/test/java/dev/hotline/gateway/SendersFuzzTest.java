package dev.hotline.gateway;

import static dev.hotline.testkit.Fuzzing.check;
import static dev.hotline.testkit.Fuzzing.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pyroscope.PushReader;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.protocol.wire.Pyroscope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** What gRPC's and Pyroscope's clients wrap their profiles in. */
class SendersFuzzTest {
    private static final int MAX_BYTES = 1 << 20;
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final String FORM = "multipart/form-data; boundary=b";

    private static Bodies bodies() {
        return new Bodies(MAX_BYTES, _ -> {});
    }

    private static byte[] pprof() throws IOException {
        return TextFormat.parse("""
                strings: ["", "samples", "count", "./a.js:(anonymous:L#3:C#9):3", "/srv/a.js"]
                value_types { name_string: 1 unit_string: 2 } samples { location_ids: [1] values: [2] }
                locations { id: 1 lines { function_id: 1 line: 3 } } functions { id: 1 name_string: 3 file_string: 4 }
                """, Pprof.Profile.class).toByteArray();
    }

    private static byte[] framed(int isPacked, byte[] message) {
        return ByteBuffer.allocate(5 + message.length)
                .put((byte) isPacked)
                .putInt(message.length)
                .put(message)
                .array();
    }

    private static byte[] gzipped(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    private static byte[] pushOf(byte[] profile, int count) {
        Pyroscope.Push.Builder push = Pyroscope.Push.newBuilder();
        Pyroscope.Push.Series.Builder series = push.addSeriesBuilder();
        series.addTagsBuilder()
                .setName(ByteString.copyFromUtf8("service_name"))
                .setValue(ByteString.copyFromUtf8("shop"));
        for (int at = 0; at < count; at++) series.addProfilesBuilder().setPprof(ByteString.copyFrom(profile));
        return push.build().toByteArray();
    }

    private static ImportedProfile pushed(byte[] call) {
        Bodies bodies = bodies();
        return PushReader.read(Grpc.messageOf(call, "zstd", bodies), bodies::unpackPart, 1, ScriptMaps.NONE, _ -> {});
    }

    static Stream<byte[]> grpcPush() throws IOException {
        return Stream.of(framed(0, pushOf(pprof(), 1)), framed(1, Zstd.compress(pushOf(gzipped(pprof()), 1))));
    }

    @MethodSource
    @FuzzTest
    void grpcPush(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> pushed(input));
    }

    /** The first line is the query, and the rest the body, which is a form if it starts as one. */
    private static ImportedProfile ingested(byte[] request) throws IOException {
        String[] parts = new String(request, StandardCharsets.ISO_8859_1).split("\n", 2);
        String body = parts.length < 2 ? "" : parts[1];
        return PyroscopeQuery.read(IngestQueryFuzzTest.parametersOf(parts[0].getBytes(UTF_8)), NOW)
                .readBody(
                        body.getBytes(StandardCharsets.ISO_8859_1),
                        body.startsWith("--") ? FORM : null,
                        bodies(),
                        ScriptMaps.NONE);
    }

    static Stream<byte[]> pyroscopeIngest() throws IOException {
        String form =
                "name=shop{}&spyName=nodespy&until=1767225600000\n--b\r\nContent-Disposition: form-data; name=\"profile\"; filename=\"p\"\r\n\r\n"
                        + new String(pprof(), StandardCharsets.ISO_8859_1) + "\r\n--b--\r\n";
        return Stream.concat(
                Stream.of(form.getBytes(StandardCharsets.ISO_8859_1)),
                texts("name=shop.cpu{a=b,c=d}&from=1767225590&until=1767225600&sampleRate=99\nmain;a.py:3 - f 2\n"));
    }

    @MethodSource
    @FuzzTest
    void pyroscopeIngest(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> {
            try {
                ingested(input);
            } catch (Refusal refused) {
                assertThat(refused.getMessage()).isNotBlank();
            }
        });
    }

    @Test
    void seedsHaveTheirSamples() throws IOException {
        for (byte[] seed : grpcPush().toList())
            assertThat(pushed(seed).sampleCount()).isEqualTo(2);
        for (byte[] seed : pyroscopeIngest().toList()) {
            assertThat(ingested(seed).sampleCount()).isEqualTo(2);
            assertThat(ingested(seed).timesNanos().getMax()).isEqualTo(TimeUnit.SECONDS.toNanos(NOW.getEpochSecond()));
        }
    }

    @Test
    void limitHoldsForWhatIsUnpackedAndForAllPartsTogether() throws IOException {
        byte[] overHalf = Pprof.Profile.newBuilder()
                .addStrings(ByteString.EMPTY)
                .addStrings(ByteString.copyFrom(new byte[MAX_BYTES / 2]))
                .build()
                .toByteArray();

        assertThatThrownBy(() -> pushed(framed(1, Zstd.compress(new byte[MAX_BYTES + 1]))))
                .hasMessageContaining("it unpacks to over 1 MiB");
        assertThatThrownBy(() -> pushed(framed(0, pushOf(gzipped(overHalf), 2))))
                .hasMessageContaining("its parts unpack to over 1 MiB");
    }

    @Test
    void formThatIsCutShortIsRefused() throws IOException {
        byte[] form = pyroscopeIngest().findFirst().orElseThrow();

        assertThatThrownBy(() -> ingested(Arrays.copyOf(form, form.length - 12)))
                .hasMessageContaining("cut short");
    }
}
