package dev.hotline.formats.pyroscope;

import static dev.hotline.formats.imported.SelfDescription.first;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.model.Coverage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.OtelNames;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A sender's name and its tags. Those that start with {@code __} are Pyroscope's own, and make no labels. */
public record Application(String name, Map<String, String> tags) {
    /** So that a process which another profiler samples too is not counted twice. */
    private static final String RECORDED_BY = "pyroscope";

    /** From {@code shop{region=eu,pod=shop-7}}. Clients escape nothing, so a comma that starts no tag is a part of a value. */
    public static Application parse(String text) {
        int open = text.indexOf('{');
        if (open < 0) return new Application(text.strip(), Map.of());
        String list = text.substring(open + 1).stripTrailing();
        if (!list.endsWith("}")) throw new BadProfileException("its tags do not end in }");
        Map<String, String> tags = new LinkedHashMap<>();
        String last = null;
        for (String part : list.substring(0, list.length() - 1).split(",", -1)) {
            int equals = part.indexOf('=');
            if (equals > 0) {
                last = part.substring(0, equals).strip();
                tags.put(last, part.substring(equals + 1).strip());
            } else if (last != null && !part.isBlank()) {
                tags.merge(last, part, (start, rest) -> start + "," + rest);
            } else if (!part.isBlank()) {
                throw new BadProfileException("its first tag is not NAME=VALUE");
            }
        }
        return new Application(text.substring(0, open).strip(), tags);
    }

    /** {@code stated} has the labels that the profile itself gives. */
    ImportedProcess addTo(ImportedProfile profile, Map<String, String> stated) {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(Labels.RECORDED_BY, RECORDED_BY);
        BiConsumer<String, @Nullable String> add = (label, value) -> {
            if (value != null && !value.isEmpty()) labels.put(label, value);
        };
        add.accept(Coverage.HOST, first(tags.get("hostname"), tags.get("node")));
        // Go's client tells its processes apart by this alone.
        add.accept(Coverage.INSTANCE, tags.get("__session_id__"));
        labels.putAll(stated);
        tags.forEach((tag, value) -> {
            if (!tag.isEmpty() && !tag.startsWith("__") && !tag.equals("service_name")) add.accept(tag, value);
        });
        String commit = tags.get("service_git_ref");
        return profile.addProcess(
                first(tags.get("service_name"), name),
                first(
                        tags.get("service_version"),
                        tags.get(OtelNames.VERSION),
                        tags.get("version"),
                        "HEAD".equals(commit) ? null : commit),
                labels);
    }
}
