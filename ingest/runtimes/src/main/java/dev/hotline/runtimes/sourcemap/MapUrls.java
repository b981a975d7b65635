package dev.hotline.runtimes.sourcemap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.files.RecordedFiles;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The URLs by which a script names its map, and a map its sources. */
final class MapUrls {
    private static final Pattern SCHEME_OR_HOST = Pattern.compile("[a-zA-Z][a-zA-Z\\d+.-]*+:|//");
    private static final String DATA = "data:";

    private MapUrls() {}

    /** The absolute path that a URL names from the file {@code base}, or null if it names no file on that host. */
    static @Nullable String pathOf(String url, Path base) {
        boolean isRelative = !SCHEME_OR_HOST.matcher(url).lookingAt();
        String path = isRelative ? RecordedFiles.unescape(url.replace('\\', '/')) : RecordedFiles.pathOf(url);
        if (!isRelative && path.equals(url)) return null;
        try {
            return base.resolveSibling(path).normalize().toString();
        } catch (InvalidPathException notAPath) {
            return null;
        }
    }

    /** One of the sources that a map lists, as a path if it is one and else as the URL that it is. */
    static String source(String root, String source, Path base) {
        // TypeScript writes an empty root for none, which is not the root of the file system.
        boolean standsAlone = root.isEmpty() || SCHEME_OR_HOST.matcher(source).lookingAt();
        String url = standsAlone ? source : root + (root.endsWith("/") ? "" : "/") + source;
        String path = pathOf(url, base);
        return path == null ? url : path;
    }

    static boolean isInline(String url) {
        return url.regionMatches(true, 0, DATA, 0, DATA.length());
    }

    static byte[] inlineBytes(String url) throws BadMapException {
        int comma = url.indexOf(',');
        if (comma < 0) throw new BadMapException("its data: URL", "no comma comes before the data");
        String data = RecordedFiles.unescape(url.substring(comma + 1));
        if (!url.substring(0, comma).toLowerCase(Locale.ROOT).endsWith(";base64")) return data.getBytes(UTF_8);
        try {
            return Base64.getDecoder().decode(data);
        } catch (IllegalArgumentException notBase64) {
            throw new BadMapException("its data: URL", "this is not base 64 (" + notBase64.getMessage() + ")");
        }
    }
}
