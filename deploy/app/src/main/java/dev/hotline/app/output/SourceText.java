package dev.hotline.app.output;

import dev.hotline.files.RecordedFiles;
import dev.hotline.store.profile.source.RecordedSources;
import dev.hotline.store.profile.source.SourceFile;
import dev.hotline.store.profile.source.SourceFinder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The source lines that a terminal's report shows, each file read once. */
public final class SourceText {
    private final RecordedFiles files;
    private final SourceFinder finder;
    private final Map<String, SourceFile> foundByName = new HashMap<>();

    /** A file that lay in {@code recordedFolder}, which ends in a slash, is looked for in {@code localFolder} first. */
    public SourceText(@Nullable String recordedFolder, Path localFolder, Instant recordedAt) {
        files = new RecordedFiles(recordedFolder, localFolder, recordedAt);
        finder = new RecordedSources(files);
    }

    @Nullable
    String recordedFolder() {
        return files.recordedFolder();
    }

    /** The file's path from the recorded folder, or null if it lies elsewhere. */
    @Nullable
    String relative(String file) {
        return files.relative(RecordedFiles.pathOf(file));
    }

    /** Whether the file was edited after a binary was built, as far as this machine shows. */
    boolean isNewerThan(String file, String binary) {
        RecordedFiles.Local source = files.find(file);
        RecordedFiles.Local built = files.find(binary);
        return source != null
                && built != null
                && !source.isCopy()
                && source.path().toFile().lastModified() > built.path().toFile().lastModified();
    }

    @Nullable
    String line(String file, int line) {
        List<String> lines = linesOf(file);
        return lines != null && line <= lines.size() ? lines.get(line - 1) : null;
    }

    /** Null if it is not at hand. */
    public @Nullable List<String> linesOf(String file) {
        return foundByName.computeIfAbsent(file, _ -> finder.find(file, null)) instanceof SourceFile.Found found
                ? found.lines()
                : null;
    }
}
