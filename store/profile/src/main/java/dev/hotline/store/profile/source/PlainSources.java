package dev.hotline.store.profile.source;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.files.TextFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds a recorded file among a tree's own files. */
final class PlainSources {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MANIFEST = "package.json";

    private final SourceLimits limits;

    PlainSources(SourceLimits limits) {
        this.limits = limits;
    }

    List<Candidate> find(FileName name, Tree tree) throws IOException {
        List<Candidate> found = new ArrayList<>();
        for (String file : tree.filesNamed(name.last())) {
            Fit fit = Fit.of(name, tree, file);
            if (fit == null) continue;
            Candidate.Text text = () -> TextFiles.decodeLeniently(tree.read(file, limits.fileBytes()));
            if (name.form() == FileName.Form.JVM && !name.isDeclaredIn(text.read())) continue;
            if (name.form() == FileName.Form.WEBPACK && !file.startsWith("node_modules/") && isOtherProject(tree, name))
                continue;
            found.add(new Candidate(tree, fit, tree.describe(file), text));
        }
        return found;
    }

    /** Webpack's namespace is the package's name, and every package has a {@code src/index.js}. */
    private boolean isOtherProject(Tree tree, FileName name) throws IOException {
        if (name.project().isEmpty() || !tree.filesNamed(MANIFEST).contains(MANIFEST)) return false;
        String own = JSON.readTree(tree.read(MANIFEST, limits.fileBytes()))
                .path("name")
                .asText();
        return !own.equals(name.project());
    }
}
