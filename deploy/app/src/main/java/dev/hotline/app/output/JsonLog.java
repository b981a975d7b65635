package dev.hotline.app.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes each line as a JSON object, so that libraries' logs and stack traces are such lines too. */
public final class JsonLog extends OutputStream {
    private static final Pattern LEVEL = Pattern.compile("(warning|error): ");

    private final PrintStream out;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    private JsonLog(PrintStream out) {
        this.out = out;
    }

    public static Console around(Console plain) {
        return new Console(
                plain.environment(),
                plain.in(),
                plain.out(),
                plain.outBytes(),
                new PrintStream(new JsonLog(plain.err()), true, UTF_8),
                plain.columns(),
                false,
                plain.styled());
    }

    @Override
    public void write(int character) {
        if (character != '\n') {
            line.write(character);
            return;
        }
        String text = line.toString(UTF_8);
        line.reset();
        if (text.isBlank()) return;
        Matcher level = LEVEL.matcher(text);
        boolean isOurs = level.lookingAt();
        out.println(JsonNodeFactory.instance
                .objectNode()
                .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
                .put(
                        "level",
                        isOurs
                                ? level.group(1)
                                : text.contains("] ERROR ") || text.startsWith("\t")
                                        ? "error"
                                        : text.contains("] WARN ") ? "warning" : "info")
                .put("message", isOurs ? text.substring(level.end()) : text));
    }
}
