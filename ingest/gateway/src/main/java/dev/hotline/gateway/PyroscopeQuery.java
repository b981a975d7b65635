package dev.hotline.gateway;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pyroscope.Application;
import dev.hotline.formats.pyroscope.IngestReader;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of Pyroscope's {@code /ingest}. It passes over those that it does not need, which differ between clients.
 *
 * @param format empty for pprof in a form, or else folded stacks
 * @param meaning the same for all requests whose parameters mean the same
 */
record PyroscopeQuery(IngestReader reader, String format, String meaning) {
    private static final long DEFAULT_HERTZ = 100;
    /** How long a profile with no {@code from} is taken to have lasted, as is usual with Pyroscope's clients. */
    private static final long USUAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final int DIGITS_OF_SECONDS = 10;
    private static final int DIGITS_OF_NANOS = 19;

    static PyroscopeQuery read(Map<String, List<String>> parameters, Instant now) {
        UnaryOperator<String> text = name -> {
            List<String> values = parameters.getOrDefault(name, List.of(""));
            // Javalin leaves out a value that it cannot decode.
            if (values.isEmpty()) throw new Refusal(name, "it is not URL-encoded. Write a % as %25.");
            return values.getFirst();
        };
        if (text.apply("name").isEmpty()) throw new Refusal("name", "it is required, as in name=shop{region=eu}.");
        Application application;
        try {
            application = Application.parse(text.apply("name"));
        } catch (BadProfileException e) {
            throw new Refusal("name", e.getMessage() + ".");
        }
        long untilNanos =
                unixNanos("until", text, Duration.between(Instant.EPOCH, now).toNanos());
        long durationNanos = untilNanos - unixNanos("from", text, untilNanos - USUAL_NANOS);
        if (durationNanos < 0) throw new Refusal("from", "it is after until.");
        String rate = text.apply("sampleRate");
        if (!rate.matches("\\d{0,9}")) throw new Refusal("sampleRate", "expected samples a second, as a whole number.");
        long hertz = rate.matches("0*") ? DEFAULT_HERTZ : Long.parseLong(rate);
        return new PyroscopeQuery(
                new IngestReader(
                        application,
                        text.apply("spyName"),
                        untilNanos,
                        Math.max(1, durationNanos),
                        TimeUnit.SECONDS.toNanos(1) / hertz),
                text.apply("format"),
                JsonNodeFactory.instance
                        .arrayNode()
                        .add(text.apply("name"))
                        .add(text.apply("from"))
                        .add(text.apply("until"))
                        .toString());
    }

    /** Clients count in seconds, milliseconds, microseconds or nanoseconds, which only the number's length shows. */
    private static long unixNanos(String name, UnaryOperator<String> text, long byDefault) {
        String digits = text.apply(name);
        if (digits.isEmpty() || digits.equals("now")) return byDefault;
        if (!digits.matches("[1-8]\\d{" + (DIGITS_OF_SECONDS - 1) + "}(\\d{3}){0,3}"))
            throw new Refusal(name, "expected a Unix time in seconds, milliseconds, microseconds or nanoseconds.");
        return Long.parseLong(digits + "0".repeat(DIGITS_OF_NANOS - digits.length()));
    }

    ImportedProfile readBody(byte[] body, @Nullable String formType, Bodies bodies, ScriptMaps maps)
            throws IOException {
        if (formType == null)
            return switch (format) {
                case "pprof" -> reader.readPprof(body, maps, bodies.heap);
                case "jfr" -> reader.readJfr(body, new byte[0], bodies.heap);
                case "", "folded", "groups" -> reader.readFolded(body, bodies.heap);
                default ->
                    throw new Refusal(
                            HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                            "format: expected pprof, jfr or folded. A newer client sends one of those.");
            };
        bodies.heap.accept(3L * body.length);
        Map<String, byte[]> fields = Form.fieldsOf(body, formType);
        if (fields.containsKey("prev_profile"))
            throw new BadProfileException(
                    "it has a prev_profile to subtract, as only old clients for Go send. Update the client");
        String name = format.equals("jfr") ? "jfr" : "profile";
        byte[] profile = fields.get(name);
        if (profile == null) throw new BadProfileException("its form has no field `" + name + "`");
        return format.equals("jfr")
                ? reader.readJfr(
                        bodies.unpackPart(profile),
                        bodies.unpackPart(fields.getOrDefault("labels", new byte[0])),
                        bodies.heap)
                : reader.readPprof(bodies.unpackPart(profile), maps, bodies.heap);
    }
}
