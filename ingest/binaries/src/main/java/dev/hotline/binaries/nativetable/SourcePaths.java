package dev.hotline.binaries.nativetable;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** One spelling for each source file, however a unit came to it. */
public final class SourcePaths {
    private SourcePaths() {}

    /** Each part is relative to the one before, unless it is absolute. */
    public static String join(String... parts) {
        try {
            Path path = Path.of("");
            for (String part : parts) path = path.resolve(part);
            return path.normalize().toString();
        } catch (InvalidPathException e) {
            return parts[parts.length - 1];
        }
    }
}
