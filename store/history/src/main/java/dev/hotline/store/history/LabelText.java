package dev.hotline.store.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;
import java.util.TreeMap;

/** Labels as one JSON object, which is the same for equal labels. */
final class LabelText {
    private static final ObjectMapper JSON = new ObjectMapper();

    private LabelText() {}

    static String of(Map<String, String> labels) {
        return JSON.valueToTree(new TreeMap<>(labels)).toString();
    }

    /** What the text of any labels with this one contains. */
    static String partOf(String name, String value) {
        String alone = of(Map.of(name, value));
        return alone.substring(1, alone.length() - 1);
    }

    static Map<String, String> read(String text) {
        try {
            return JSON.readValue(text, new TypeReference<TreeMap<String, String>>() {});
        } catch (JsonProcessingException e) {
            throw new HistoryException(e);
        }
    }
}
