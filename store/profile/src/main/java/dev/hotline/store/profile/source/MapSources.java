package dev.hotline.store.profile.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.files.RecordedFiles;
import dev.hotline.files.TextFiles;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds a recorded file in the {@code sourcesContent} of a tree's source maps. Thread-safe. */
final class MapSources {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxTokenCount(2_000_000)
                    .build())
            .build());
    /** Servers put a line that starts so before a map, to keep it from running as a script. */
    private static final String GUARD = ")]}'";

    private static final String PACKAGES = "node_modules/";
    private static final int MAX_CACHED_NAMES = 500_000;

    private record Key(String map, String stamp) {}

    /** The sources that a map has text for, or why it cannot be read. */
    private record Contents(
            List<FileName> sources, @Nullable String fault) {}

    private final SourceLimits limits;
    private final Cache<Key, Contents> cache = Caffeine.newBuilder()
            .maximumWeight(MAX_CACHED_NAMES)
            .weigher((Key _, Contents contents) -> 1 + contents.sources.size())
            .build();

    MapSources(SourceLimits limits) {
        this.limits = limits;
    }

    /** {@code skipped} hears why a map was not searched. */
    List<Candidate> find(FileName name, Tree tree, Consumer<String> skipped) {
        List<String> maps =
                tree.maps().stream().filter(map -> mayHold(map, name)).toList();
        if (maps.size() > limits.maps()) {
            skipped.accept("%s has over %d source maps, so none was read. Give a narrower --source-root."
                    .formatted(tree.root(), limits.maps()));
            return List.of();
        }
        List<Candidate> found = new ArrayList<>();
        for (String map : maps) {
            Contents contents = contentsOf(tree, map);
            if (contents.fault != null) skipped.accept(contents.fault);
            for (FileName source : contents.sources) {
                Fit fit = fitOf(name, tree, map, source);
                if (fit == null) continue;
                String origin = source.text() + " in " + tree.describe(map);
                found.add(new Candidate(tree, fit, origin, () -> textOf(tree, map, source.text(), origin)));
            }
        }
        return found;
    }

    /** Dependencies ship thousands of maps, and each speaks only for its own package. */
    private static boolean mayHold(String map, FileName name) {
        int packages = map.lastIndexOf(PACKAGES);
        if (packages < 0) return true;
        int end = map.indexOf('/', packages + PACKAGES.length());
        return end > 0
                && (name.text().contains(map.substring(packages, end + 1))
                        || (!name.project().isEmpty()
                                && map.startsWith(name.project() + "/", packages + PACKAGES.length())));
    }

    private static @Nullable Fit fitOf(FileName name, Tree tree, String map, FileName source) {
        if (name.isUrl() || source.isUrl()) return name.text().equals(source.text()) ? Fit.EXACT : null;
        if (source.form() == FileName.Form.ABSOLUTE)
            return name.form() == source.form() && name.parts().equals(source.parts()) ? Fit.EXACT : null;
        if (!name.last().equals(source.last()) || name.form() == FileName.Form.JVM) return null;
        return Fit.of(name, tree, map + "/../" + String.join("/", source.parts()));
    }

    private Contents contentsOf(Tree tree, String map) {
        try {
            Key key = new Key(tree.root() + "/" + map, tree.stamp(map));
            Contents contents = cache.getIfPresent(key);
            if (contents == null) {
                contents = list(tree, map);
                cache.put(key, contents);
            }
            return contents;
        } catch (IOException unread) {
            return new Contents(List.of(), Refusal.explain(unread));
        }
    }

    private Contents list(Tree tree, String map) throws IOException {
        try {
            return new Contents(
                    read(tree, map).keySet().stream().map(MapSources::nameOf).toList(), null);
        } catch (JsonProcessingException | CharacterCodingException malformed) {
            return new Contents(
                    List.of(), tree.describe(map) + " is malformed or too large as a source map. Build it again.");
        }
    }

    /** A map's relative sources are URLs, and so may be escaped. */
    private static FileName nameOf(String source) {
        FileName name = FileName.of(source);
        if (name.isUrl() || source.startsWith("file:")) return name;
        return new FileName(source, name.form(), FileName.partsOf(RecordedFiles.unescape(source)), "");
    }

    private String textOf(Tree tree, String map, String source, String origin) throws IOException {
        String text = read(tree, map).get(source);
        if (text == null) throw new Refusal("%s has just changed. Try again.", tree.describe(map));
        if (text.length() > limits.fileBytes())
            throw new Refusal("%s is over the limit of %d bytes. Open it in an editor.", origin, limits.fileBytes());
        // A bundler copies a source whole, with its byte-order mark.
        return TextFiles.decodeLeniently(text.getBytes(UTF_8));
    }

    private Map<String, String> read(Tree tree, String map) throws IOException {
        BufferedReader json = TextFiles.open(new ByteArrayInputStream(tree.read(map, limits.mapBytes())));
        json.mark(GUARD.length());
        char[] start = new char[GUARD.length()];
        if (json.read(start) == start.length && GUARD.equals(new String(start))) json.readLine();
        else json.reset();
        Map<String, String> texts = new HashMap<>();
        List<String> ambiguous = new ArrayList<>();
        collect(JSON.readTree(json), texts, ambiguous);
        ambiguous.forEach(texts::remove);
        return texts;
    }

    private static void collect(JsonNode map, Map<String, String> texts, List<String> ambiguous) {
        for (JsonNode section : map.path("sections")) collect(section.path("map"), texts, ambiguous);
        String root = map.path("sourceRoot").asText("");
        JsonNode sources = map.path("sources");
        for (int i = 0; i < sources.size(); i++) {
            String source = sources.path(i).textValue();
            String text = map.path("sourcesContent").path(i).textValue();
            if (source == null || text == null) continue;
            if (!root.isEmpty()
                    && !source.startsWith("file:")
                    && !FileName.of(source).isUrl()) source = root + (root.endsWith("/") ? "" : "/") + source;
            String other = texts.put(source, text);
            if (other != null && !other.equals(text)) ambiguous.add(source);
        }
    }
}
