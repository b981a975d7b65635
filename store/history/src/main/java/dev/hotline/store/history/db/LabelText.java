package dev.hotline.store.history.db;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Labels as one JSON object, which is the same for equal labels. */
public final class LabelText {
    private static final ObjectMapper JSON = new ObjectMapper();

    private LabelText() {}

    public static String of(Map<String, String> labels) {
        try {
            return JSON.writeValueAsString(new TreeMap<>(labels));
        } catch (JsonProcessingException e) {
            throw new HistoryException(e);
        }
    }

    /** What the text of any labels with this one contains. */
    public static String partOf(String name, String value) {
        String alone = of(Map.of(name, value));
        return alone.substring(1, alone.length() - 1);
    }

    /** For many rows, which share few texts. */
    public static Function<String, Map<String, String>> rememberingReader() {
        Map<String, Map<String, String>> known = new HashMap<>();
        return text -> known.computeIfAbsent(text, LabelText::read);
    }

    public static Map<String, String> read(String text) {
        try {
            return JSON.readValue(text, new TypeReference<TreeMap<String, String>>() {});
        } catch (JsonProcessingException e) {
            throw new HistoryException(e);
        }
    }
}
