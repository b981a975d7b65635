package dev.hotline.app.output;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.files.RecordedFiles;
import dev.hotline.files.TextFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the text of a line, where its file is at hand and has not changed since the profile was taken. */
public final class SourceText {
    private static final long MAX_FILE_BYTES = 64 << 20;
    private static final List<String> JVM_ROOTS =
            List.of("src/main/java", "src/test/java", "src/main/kotlin", "src/main/scala");

    private final RecordedFiles files;
    private final Map<String, List<String>> linesByFile = new HashMap<>();

    /** A file that lay in {@code recordedFolder}, which ends in a slash, is looked for in {@code localFolder} first. */
    public SourceText(@Nullable String recordedFolder, Path localFolder, Instant recordedAt) {
        files = new RecordedFiles(recordedFolder, localFolder, recordedAt);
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
        List<String> lines = linesByFile.computeIfAbsent(file, this::read);
        return line <= lines.size() ? lines.get(line - 1) : null;
    }

    /** Null if it is not at hand. */
    public @Nullable List<String> linesOf(String file) {
        List<String> lines = linesByFile.computeIfAbsent(file, this::read);
        return lines.isEmpty() ? null : lines;
    }

    /** A JVM knows a file only by its package. The usual roots of the working folder and its modules may have it, once. */
    private RecordedFiles.@Nullable Local inSourceRoots(String file) {
        File here = new File("").getAbsoluteFile();
        Stream<File> modules = Stream.of(requireNonNullElse(here.listFiles(File::isDirectory), new File[0]));
        List<RecordedFiles.Local> found = Stream.concat(
                        Stream.of(here, new File(here, "src")),
                        Stream.concat(Stream.of(here), modules)
                                .flatMap(module -> JVM_ROOTS.stream().map(root -> new File(module, root))))
                .flatMap(root -> Stream.ofNullable(files.find(new File(root, file).getPath())))
                .toList();
        return found.size() == 1 ? found.getFirst() : null;
    }

    private List<String> read(String file) {
        RecordedFiles.Local local = file.matches("[^/].*\\.(java|kt|scala|groovy)")
                ? inSourceRoots(file)
                : files.find(RecordedFiles.pathOf(file));
        try {
            if (local == null || local.isChanged() || Files.size(local.path()) > MAX_FILE_BYTES) return List.of();
            return TextFiles.decodeLeniently(Files.readAllBytes(local.path()))
                    .lines()
                    .toList();
        } catch (IOException notAtHand) {
            return List.of();
        }
    }
}
