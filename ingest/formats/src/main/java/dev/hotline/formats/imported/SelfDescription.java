package dev.hotline.formats.imported;

import dev.hotline.files.RecordedFiles;
import dev.hotline.protocol.OtelNames;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a process's environment says of its service, by the variables of Hotline and of OpenTelemetry. */
public record SelfDescription(Function<String, @Nullable String> variables) {
    public @Nullable String service() {
        return first(
                variables.apply("HOTLINE_SERVICE"), variables.apply("OTEL_SERVICE_NAME"), attribute(OtelNames.SERVICE));
    }

    public @Nullable String version() {
        return first(variables.apply("HOTLINE_SERVICE_VERSION"), attribute(OtelNames.VERSION));
    }

    private @Nullable String attribute(String name) {
        String list = variables.apply("OTEL_RESOURCE_ATTRIBUTES");
        if (list == null) return null;
        return Stream.of(list.split(",", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2 && pair[0].strip().equals(name))
                .map(pair -> RecordedFiles.unescape(pair[1].strip()))
                .findFirst()
                .orElse(null);
    }

    /** The first that is neither null nor empty. */
    public static @Nullable String first(@Nullable String... choices) {
        for (String choice : choices) {
            if (choice != null && !choice.isEmpty()) return choice;
        }
        return null;
    }
}
