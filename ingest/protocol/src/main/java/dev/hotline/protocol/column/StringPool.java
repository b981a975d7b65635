package dev.hotline.protocol.column;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Numbers the strings of one record from 1, in the order of their first use. 0 stands for unknown. */
public final class StringPool {
    private final Map<String, Integer> references = new LinkedHashMap<>();

    public int referenceTo(@Nullable String text) {
        if (text == null || text.isEmpty()) return 0;
        Integer known = references.putIfAbsent(text, references.size() + 1);
        return known != null ? known : references.size();
    }

    public Set<String> strings() {
        return references.keySet();
    }
}
