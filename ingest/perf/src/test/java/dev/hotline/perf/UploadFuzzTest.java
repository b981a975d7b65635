package dev.hotline.perf;

import static dev.hotline.testkit.Fuzzing.check;
import static dev.hotline.testkit.Fuzzing.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.TextFormat;
import dev.hotline.formats.Naming;
import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.send.KnownBinary;
import dev.hotline.formats.send.SharedEpochs;
import dev.hotline.formats.send.Shipment;
import dev.hotline.perf.capture.Upload;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.profile.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** Other profilers' formats, as the gateway takes them. Whatever a reader accepts, the resolver must accept. */
class UploadFuzzTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final Naming NAMING = new Naming(new ProcessLabels("test", "", Map.of()), false, false);

    static Profile upload(byte[] body) throws IOException {
        return count(
                Upload.read(
                        ProfileFormats.unpack(new ByteArrayInputStream(body), 1 << 20, _ -> {}),
                        NOW,
                        ScriptMaps.NONE,
                        _ -> {}),
                /* keepsTime= */ body.length % 2 == 0);
    }

    private static Profile count(Upload upload, boolean keepsTime) throws IOException {
        Profile profile = new Profile();
        long shiftNanos = upload.date(NOW, keepsTime);
        try (InProcessResolver resolver =
                        new InProcessResolver(new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS), profile);
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            SharedEpochs.sendAlone(
                    producer, new Shipment(upload.profile(), NAMING, shiftNanos, KnownBinary::none, (_, _) -> true));
        }
        return profile;
    }

    @Test
    void seedsAreProfilesWithSamples() throws IOException {
        for (byte[] seed : Stream.of(pprof(), otlp(), folded(), cpuProfile(), jfr())
                .flatMap(seeds -> seeds)
                .toList()) assertThat(upload(seed).events()).isNotEmpty();
    }

    static Stream<byte[]> pprof() throws IOException {
        byte[] plain = TextFormat.parse("""
                strings: ["", "samples", "count", "cpu", "nanoseconds", "f", "_Z1gv", "a.c", "/bin/a", "ab12cd34"]
                value_types { name_string: 1 unit_string: 2 } value_types { name_string: 3 unit_string: 4 }
                period_type { name_string: 3 unit_string: 4 } period: 10
                start_unix_nanos: 1700000000000000000 duration_nanos: 1000
                samples { location_ids: [1, 2] values: [2, 20] labels { name_string: 5 value_string: 7 } }
                samples { location_ids: [2] values: [1, 10] labels { name_string: 5 number: 8 } }
                mappings { id: 1 start: 4096 limit: 8192 file_offset: 16 path_string: 8 build_id_string: 9 }
                locations { id: 1 mapping_id: 1 address: 4100 lines { function_id: 2 line: 9 column: 2 }
                            lines { function_id: 1 line: 4 } }
                locations { id: 2 mapping_id: 1 address: 5000 }
                functions { id: 1 name_string: 5 file_string: 7 first_line: 3 } functions { id: 2 symbol_string: 6 }
                """, Pprof.Profile.class).toByteArray();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return Stream.of(plain, packed.toByteArray());
    }

    @MethodSource
    @FuzzTest
    void pprof(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> upload(input));
    }

    static Stream<byte[]> otlp() throws IOException {
        return Stream.of(TextFormat.parse("""
                resource_profiles {
                  resource { attributes { key: "service.name" value { string_value: "shop" } }
                             attributes { key: "process.pid" value { int_value: 7 } } }
                  scope_profiles { profiles {
                    sample_type { type_strindex: 1 unit_strindex: 2 } period_type { type_strindex: 3 unit_strindex: 4 }
                    period: 10 time_unix_nano: 1700000000000000000 duration_nano: 1000
                    samples { stack_index: 1 values: [2] attribute_indices: [1] }
                    samples { stack_index: 1 timestamps_unix_nano: [1700000000000000001, 1700000000000000002] } } } }
                dictionary {
                  string_table: ["", "samples", "count", "cpu", "ns", "f", "a.c", "/bin/a", "thread.id"]
                  attribute_table {} attribute_table { key_strindex: 8 value { int_value: 9 } }
                  mapping_table {} mapping_table { memory_start: 4096 memory_limit: 8192 file_offset: 16 filename_strindex: 7 }
                  function_table {} function_table { name_strindex: 5 filename_strindex: 6 start_line: 3 }
                  location_table {} location_table { lines { function_index: 1 line: 4 column: 2 } }
                  location_table { mapping_index: 1 address: 5000 }
                  stack_table {} stack_table { location_indices: [1, 2] } }
                """, ProfilesData.class).toByteArray());
    }

    @MethodSource
    @FuzzTest
    void otlp(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> upload(input));
    }

    static Stream<byte[]> folded() {
        return texts(
                "{main};run (a.py:3);p/A.f:12_[j];read_[k] 20\r\n# note\n\nmain;a b 1.5\n",
                "# mode: full\nP1;T0:2;a.py:f:3;:GC: 50,0,-8\n# duration: 90\n");
    }

    @MethodSource
    @FuzzTest
    void folded(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> upload(input));
    }

    static Stream<byte[]> cpuProfile() {
        return texts("""
                {"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2,3]},
                {"id":2,"callFrame":{"functionName":"f","url":"file:///a%20b.js","lineNumber":4,"columnNumber":9},
                "positionTicks":[{"line":6,"ticks":1},{"line":2,"ticks":1}]},{"id":3,"callFrame":{"functionName":"(idle)"}}],
                "samples":[2,3,2],"timeDeltas":[1000,-5,900]}""");
    }

    @MethodSource
    @FuzzTest
    void cpuProfile(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> upload(input));
    }

    static Stream<byte[]> jfr() {
        return Stream.of(JfrWriter.chunk());
    }

    @MethodSource
    @FuzzTest
    void jfr(byte[] input) throws Throwable {
        check(BadProfileException.class, () -> upload(input));
    }
}
