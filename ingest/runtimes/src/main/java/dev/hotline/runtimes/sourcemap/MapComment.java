package dev.hotline.runtimes.sourcemap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the {@code //# sourceMappingURL=} comment of a script. Only blank lines and other comments may follow it. */
final class MapComment {
    static final int TAIL_BYTES = 8 << 10;

    private static final String KEY = "sourceMappingURL=";
    /** The tail may begin within the comment's opening, which is shorter than this. */
    private static final int OPENING_CHARS = 32;

    private MapComment() {}

    /** Returns null if there is none. Reads beyond the tail only if that looks like the end of an inline map. */
    static @Nullable String urlIn(Path script) throws IOException {
        long sizeBytes = Files.size(script);
        return urlIn(script, sizeBytes, (int) Math.min(sizeBytes, TAIL_BYTES));
    }

    private static @Nullable String urlIn(Path script, long sizeBytes, int tailBytes) throws IOException {
        String tail;
        try (InputStream in = Files.newInputStream(script)) {
            in.skipNBytes(sizeBytes - tailBytes);
            byte[] bytes = new byte[tailBytes];
            tail = new String(bytes, 0, in.readNBytes(bytes, 0, tailBytes), UTF_8);
        }
        for (int end = tail.length(); end >= 0; ) {
            int start = end;
            while (start > 0 && !ScriptText.endsLine(tail.charAt(start - 1))) start--;
            String line = tail.substring(start, end).strip();
            boolean closesBlock = line.endsWith("*/");
            String text = closesBlock ? line.substring(0, line.length() - 2).stripTrailing() : line;
            String url = urlAtEnd(text, closesBlock ? "/*" : "//");
            if (url != null) return url.isEmpty() ? null : url;
            if (start == 0 && tailBytes < sizeBytes) {
                if (!isUrl(text, OPENING_CHARS)) return null;
                ScriptText.checkSize(sizeBytes);
                return urlIn(script, sizeBytes, (int) sizeBytes);
            }
            if (!line.isEmpty() && !line.startsWith("//") && !(closesBlock && line.startsWith("/*"))) return null;
            end = start - 1;
        }
        return null;
    }

    private static @Nullable String urlAtEnd(String line, String opening) {
        int key = line.lastIndexOf(KEY);
        if (key < 0) return null;
        String before = line.substring(0, key).stripTrailing();
        if (!before.endsWith(opening + "#") && !before.endsWith(opening + "@")) return null;
        String url = line.substring(key + KEY.length());
        // Tools that write such comments hold them in strings, so after code only a strict URL counts.
        boolean isAlone = before.length() == opening.length() + 1;
        return isAlone || (isUrl(url, 0) && url.indexOf('\'') < 0) ? url : null;
    }

    /** Whether the text from {@code start} on is free of what all code has and no escaped URL does. */
    private static boolean isUrl(String text, int start) {
        for (int at = start; at < text.length(); at++) {
            char character = text.charAt(at);
            if (character <= ' ' || character == '"' || character == '`' || character == '{' || character == '}')
                return false;
        }
        return true;
    }
}
