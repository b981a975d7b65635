package dev.hotline.formats.jfr;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.jfr.chunk.Chunk;
import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.formats.jfr.chunk.Type;
import dev.hotline.protocol.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a profiler was set up. async-profiler says so in a recording's first chunk alone. */
final class Settings {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}");

    private final Map<String, String> values = new HashMap<>();
    /** Asked for at every sample. */
    private final Map<String, Long> numbers = new HashMap<>();

    /** Each is known by its name, and also as {@code EVENT#name}. */
    void update(Chunk chunk, List<Struct> settings) {
        for (Struct setting : settings) {
            Type event = chunk.type(setting.number("id"));
            String name = Labels.clip(requireNonNullElse(setting.text("name"), ""));
            String value = Labels.clip(requireNonNullElse(setting.text("value"), ""));
            // A recording's settings start with this, and those of an earlier one in the file then hold no more.
            if (name.equals("version")) {
                values.clear();
                numbers.clear();
            }
            put(name, value);
            if (event != null) put(event.name() + "#" + name, value);
        }
    }

    private void put(String name, String value) {
        values.put(name, value);
        if (NUMBER.matcher(value).matches()) numbers.put(name, Long.valueOf(value));
    }

    /** Empty for one that is stated to have no value. */
    @Nullable
    String text(String name) {
        return values.get(name);
    }

    /** Empty if it is not stated. A profiler writes 0 where it takes its default. */
    OptionalLong number(String name, long byDefault) {
        Long number = numbers.get(name);
        return number == null ? OptionalLong.empty() : OptionalLong.of(number == 0 ? byDefault : number);
    }
}
