package dev.hotline.runtimes.sourcemap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.hotline.files.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a map's JSON in one pass, stepping over the sources' text. Any fault refuses the whole map. */
final class MapParser {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MapLimits.MAX_TEXT_CHARS)
                    .maxTokenCount(MapLimits.MAX_JSON_TOKENS)
                    .maxNestingDepth(MapLimits.MAX_JSON_DEPTH)
                    .build())
            .build();
    /** Servers put a line that starts so before a map, to keep it from running as a script. */
    private static final String GUARD = ")]}'";

    private final JsonParser json;
    private final Path base;
    private int freeSegments = MapLimits.MAX_SEGMENTS;

    private MapParser(JsonParser json, Path base) {
        this.json = json;
        this.base = base;
    }

    /** Relative sources start from {@code base}: the recorded path of the map, or of the script that carries it. */
    static SourceMap parse(InputStream bytes, Path base) throws IOException {
        try (JsonParser json = JSON.createParser(pastGuard(TextFiles.open(bytes)))) {
            return new MapParser(json, base).document();
        } catch (CharacterCodingException e) {
            throw new IOException(TextFiles.NOT_UTF_8, e);
        }
    }

    private static Reader pastGuard(BufferedReader in) throws IOException {
        in.mark(GUARD.length());
        char[] start = new char[GUARD.length()];
        boolean isGuarded = in.read(start) == start.length && GUARD.equals(new String(start));
        in.reset();
        if (!isGuarded) return in;
        int next;
        do {
            in.mark(1);
            next = in.read();
        } while (next >= 0 && next != '\n' && next != '\r');
        in.reset(); // The line's end stays, so that a fault's line is the file's.
        return in;
    }

    private SourceMap document() throws IOException {
        try {
            if (json.nextToken() == null) throw bad("there is nothing in it");
            SourceMap map = map();
            if (json.nextToken() != null) throw bad("more follows the map's end");
            return map;
        } catch (JsonEOFException cut) {
            throw bad("it is cut short");
        } catch (StreamConstraintsException tooLarge) {
            throw bad("over a limit: " + tooLarge.getOriginalMessage().replaceFirst(", from `.*`", ""));
        } catch (JsonProcessingException notJson) {
            // Jackson's own words go on to list what it expected, and settings that no user can reach.
            throw bad("this is not JSON: " + notJson.getOriginalMessage().split(": | \\(for |\\R", 2)[0]);
        }
    }

    private SourceMap map() throws IOException {
        expect(JsonToken.START_OBJECT, "a map", "an object");
        String root = "";
        List<@Nullable String> sources = null;
        List<@Nullable String> names = new ArrayList<>();
        Mappings mappings = null;
        IndexMap index = null;
        for (String field = nextField(); field != null; field = nextField()) {
            switch (field) {
                case "version" -> {
                    if (!json.getText().equals("3") && json.getValueAsDouble() != 3) throw bad("\"version\" is not 3");
                }
                case "sourceRoot" -> {
                    expect(JsonToken.VALUE_STRING, "\"sourceRoot\"", "a string");
                    root = json.getText();
                }
                case "sources" -> sources = strings("\"sources\"");
                case "names" -> names = strings("\"names\"");
                case "mappings" -> mappings = mappings();
                case "sections" -> index = sections();
                default -> json.skipChildren();
            }
        }
        if (index != null) return index;
        if (mappings == null) throw bad("it has neither \"mappings\" nor \"sections\"");
        if (sources == null) throw bad("it has no \"sources\"");
        mappings.checkIndexes(sources.size(), names.size());
        for (int i = 0; i < sources.size(); i++) {
            String source = sources.get(i);
            sources.set(i, source == null || source.isEmpty() ? null : MapUrls.source(root, source, base));
        }
        return new PlainMap(mappings, sources, names);
    }

    /** Moves to the value of the object's next field that is not null. Returns null at the object's end. */
    private @Nullable String nextField() throws IOException {
        String field = json.nextFieldName();
        while (field != null && json.nextToken() == JsonToken.VALUE_NULL) field = json.nextFieldName();
        return field;
    }

    /** An entry that is not a string is unknown, as the standard has it. */
    private List<@Nullable String> strings(String what) throws IOException {
        expect(JsonToken.START_ARRAY, what, "a list");
        List<@Nullable String> strings = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            strings.add(json.hasToken(JsonToken.VALUE_STRING) ? json.getText() : null);
            json.skipChildren();
        }
        return strings;
    }

    private Mappings mappings() throws IOException {
        expect(JsonToken.VALUE_STRING, "\"mappings\"", "a string");
        char[] text = json.getTextCharacters();
        int start = json.getTextOffset();
        Mappings mappings = new Mappings(text, start, start + json.getTextLength(), freeSegments);
        freeSegments -= mappings.capacitySegments();
        return mappings;
    }

    private IndexMap sections() throws IOException {
        expect(JsonToken.START_ARRAY, "\"sections\"", "a list");
        List<IndexMap.Section> sections = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            IndexMap.Section section = section();
            if (!sections.isEmpty() && sections.getLast().startsAfter(section.line(), section.column()))
                throw bad("a section starts before the one that it follows");
            sections.add(section);
        }
        return new IndexMap(sections);
    }

    private IndexMap.Section section() throws IOException {
        expect(JsonToken.START_OBJECT, "a section", "an object");
        int line = -1;
        int column = -1;
        SourceMap map = null;
        for (String field = nextField(); field != null; field = nextField()) {
            if (field.equals("map")) {
                map = map();
            } else if (field.equals("offset")) {
                expect(JsonToken.START_OBJECT, "\"offset\"", "an object");
                for (String part = nextField(); part != null; part = nextField()) {
                    if (part.equals("line")) line = offset();
                    else if (part.equals("column")) column = offset();
                    else json.skipChildren();
                }
            } else {
                json.skipChildren();
            }
        }
        if (line < 0 || column < 0) throw bad("a section has no \"offset\" with a \"line\" and a \"column\"");
        if (map == null) throw bad("a section has no \"map\"");
        return new IndexMap.Section(line, column, map);
    }

    private int offset() throws IOException {
        double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
        if (value < 0 || value != (int) value) throw bad("an offset is not a whole number from 0 to 2147483647");
        return (int) value;
    }

    private void expect(JsonToken token, String what, String kind) throws BadMapException {
        if (!json.hasToken(token)) throw bad(what + " must be " + kind);
    }

    private BadMapException bad(String cause) {
        JsonLocation place = json.currentLocation();
        return new BadMapException("line " + place.getLineNr() + ", column " + place.getColumnNr(), cause);
    }
}
