package dev.hotline.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds on this machine a file that a recording names: its copy in the capture's folder, or else the recorded path.
 * Only regular files are found.
 */
public final class RecordedFiles {
    /**
     * A file at hand.
     *
     * @param isCopy its date is that of the copying, and says nothing
     * @param isChanged it was written after the recording, so it is not what ran
     */
    public record Local(Path path, boolean isCopy, boolean isChanged) {}

    /** Hears of each file that is found. */
    public interface Listener {
        void found(String recordedPath, Local file);
    }

    /** In a capture, holds copies of files under their whole recorded paths. */
    public static final String COPIES = "files";

    private static final List<String> LOCAL_URL_STARTS = List.of("file:///", "file://localhost/");

    private final @Nullable String recordedFolder;
    private final Path localFolder;
    private final Instant recordedAt;
    private Listener listener = (_, _) -> {};
    private @Nullable UnaryOperator<Path> inProcess;

    /** A file that lay in {@code recordedFolder}, which ends in a slash, is looked for in {@code localFolder} first. */
    public RecordedFiles(@Nullable String recordedFolder, Path localFolder, Instant recordedAt) {
        this.recordedFolder = recordedFolder;
        this.localFolder = localFolder;
        this.recordedAt = recordedAt;
    }

    /** The files as a running process sees them, which are never this host's if it is in a container. */
    public static RecordedFiles ofProcess(UnaryOperator<Path> inProcess, Instant startedAt) {
        RecordedFiles files = new RecordedFiles(null, Path.of(""), startedAt);
        files.inProcess = inProcess;
        return files;
    }

    public RecordedFiles tellingOf(Listener finds) {
        listener = finds;
        return this;
    }

    public @Nullable String recordedFolder() {
        return recordedFolder;
    }

    /** The file's path from the recorded folder, or null if it lies elsewhere. */
    public @Nullable String relative(String recordedPath) {
        return recordedFolder != null && recordedPath.startsWith(recordedFolder)
                ? recordedPath.substring(recordedFolder.length())
                : null;
    }

    /** Returns null if the file is not at hand. */
    public @Nullable Local find(String recordedPath) {
        Local file = locate(recordedPath, recordedAt);
        if (file != null) listener.found(recordedPath, file);
        return file;
    }

    /** Whether the file at hand was written after that time. The listener then hears that it has changed. */
    public boolean isChangedAfter(String recordedPath, Instant time) {
        Local file = locate(recordedPath, time);
        if (file == null || !file.isChanged) return false;
        listener.found(recordedPath, file);
        return true;
    }

    /** Where a capture keeps its copy of a file. */
    public static Path copyIn(Path capture, Path recorded) {
        return capture.resolve(COPIES)
                .resolve(Path.of("/").relativize(recorded.toAbsolutePath().normalize()));
    }

    private @Nullable Local locate(String recordedPath, Instant usedAt) {
        try {
            Path original = Path.of(recordedPath);
            if (inProcess != null && original.isAbsolute()) original = inProcess.apply(original);
            String relative = relative(recordedPath);
            Path copy = relative == null ? null : localFolder.resolve(relative);
            if (inProcess == null && original.isAbsolute() && Files.exists(copyIn(localFolder, original)))
                copy = copyIn(localFolder, original);
            Path path = copy != null && Files.exists(copy) ? copy : original;
            if (!(path.equals(copy) || path.isAbsolute()) || !Files.isRegularFile(path)) return null;
            boolean isCopy = !Files.exists(original) || !Files.isSameFile(path, original);
            return new Local(
                    path,
                    isCopy,
                    !isCopy && Files.getLastModifiedTime(path).toInstant().isAfter(usedAt));
        } catch (IOException | InvalidPathException notAtHand) {
            return null;
        }
    }

    /** The path in a {@code file:} URL, which is how an ES module is named. Any other name is returned as it is. */
    public static String pathOf(String file) {
        for (String start : LOCAL_URL_STARTS) {
            if (file.startsWith(start)) return unescape(withoutQuery(file.substring(start.length() - 1)));
        }
        return file;
    }

    /** A URL less its query and its fragment. */
    public static String withoutQuery(String url) {
        return url.split("\\?", 2)[0].split("#", 2)[0];
    }

    /** Not by {@link java.net.URI}, which refuses the spaces and brackets that Node and bundlers leave unescaped. */
    public static String unescape(String url) {
        if (url.indexOf('%') < 0) return url;
        try {
            return URLDecoder.decode(url.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException plainPercentSign) {
            return url;
        }
    }
}
