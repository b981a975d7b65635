package dev.hotline.formats.jfr.chunk;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.protocol.Labels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The event that describes a chunk's types, as a tree: root, metadata, class, field, annotation.
 *
 * <pre>
 * body:     time | duration | id | count | text ... | element
 * element:  name | count | (name | value) ... | count | element ...      Names and values are indexes of texts.
 * </pre>
 */
final class Metadata {
    private static final int MAX_DEPTH = 16;
    private static final Map<String, Long> NANOS_PER_UNIT =
            Map.of("NANOSECONDS", 1L, "MICROSECONDS", 1000L, "MILLISECONDS", 1_000_000L, "SECONDS", 1_000_000_000L);

    private record Element(String name, Map<String, String> attributes, List<Element> children) {
        String get(String attribute) {
            return attributes.getOrDefault(attribute, "");
        }
    }

    private final ChunkCursor in;
    private final List<String> texts = new ArrayList<>();

    private Metadata(ChunkCursor in) {
        this.in = in;
    }

    static Map<Long, Type> typesById(ChunkCursor body) {
        return new Metadata(body).readTypes();
    }

    private Map<Long, Type> readTypes() {
        for (int field = 0; field < 3; field++) in.number();
        for (int left = in.count(); left > 0; left--) texts.add(Labels.clip(requireNonNullElse(in.text(), "")));
        List<Element> classes = new ArrayList<>();
        for (Element part : readElement(0).children) {
            for (Element each : part.children) if (each.name.equals("class")) classes.add(each);
        }
        Map<Long, Type> types = new HashMap<>();
        List<Type> described = new ArrayList<>();
        for (Element each : classes) {
            described.add(new Type(idOf(each.get("id")), each.get("name")));
            types.put(described.getLast().id, described.getLast());
        }
        for (int i = 0; i < classes.size(); i++) {
            for (Element field : classes.get(i).children) {
                if (field.name.equals("field")) addField(field, described.get(i), types);
            }
        }
        return types;
    }

    private void addField(Element field, Type owner, Map<Long, Type> types) {
        Type type = types.get(idOf(field.get("class")));
        if (type == null) throw in.damage("a field of " + owner.name() + " has a type that is not described");
        long nanosPerUnit = 0;
        for (Element annotation : field.children)
            nanosPerUnit = NANOS_PER_UNIT.getOrDefault(annotation.get("value"), nanosPerUnit);
        owner.add(
                field.get("name"),
                type,
                field.get("constantPool").equals("true"),
                field.get("dimension").equals("1"),
                nanosPerUnit);
    }

    private long idOf(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException _) {
            throw in.damage("a type has the id '" + text + "'");
        }
    }

    private Element readElement(int depth) {
        if (depth > MAX_DEPTH) throw in.damage("the types' description is nested too deeply");
        Element element = new Element(readText(), new HashMap<>(), new ArrayList<>());
        for (int left = in.count(); left > 0; left--) element.attributes.put(readText(), readText());
        for (int left = in.count(); left > 0; left--) element.children.add(readElement(depth + 1));
        return element;
    }

    private String readText() {
        long index = in.number();
        if (index < 0 || index >= texts.size()) throw in.damage("the types' description has no text " + index);
        return texts.get((int) index);
    }
}
