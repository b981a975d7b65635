package dev.hotline.runtimes.jitdump;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the true file of each row of a V8 table, whose names as written are often not it. */
final class V8Files {
    private static final String NO_SCRIPT = "<unknown>";

    private V8Files() {}

    /**
     * Returns each row's file, or null for one that is unknown.
     *
     * @param script the file in the load's name
     * @param mayLag whether this V8 is new enough to write each row's name one row late
     */
    static @Nullable String[] of(DebugRows rows, @Nullable String script, boolean mayLag) {
        @Nullable String[] files = new String[rows.count()];
        if (rows.count() == 0) return files;
        if (isDamaged(rows, script)) {
            Arrays.fill(files, hasScriptLength(rows, script) ? script : null);
            return files;
        }
        List<byte[]> written = rows.files;
        boolean lags = rows.sizeErrorBytes != 0
                || (mayLag && rows.count() > 1 && Arrays.equals(written.get(0), written.get(1)));
        byte[] previous = {};
        String file = null;
        for (int row = 0; row < rows.count(); row++) {
            byte[] name = !lags ? written.get(row) : row + 1 < rows.count() ? written.get(row + 1) : lastName(rows);
            if (!Arrays.equals(name, previous)) file = decode(name);
            previous = name;
            files[row] = NO_SCRIPT.equals(file) ? null : file;
        }
        return files;
    }

    /** Node 20 to 24 write the script's name from freed memory, so it keeps its length and loses its start. */
    private static boolean isDamaged(DebugRows rows, @Nullable String script) {
        if (rows.files.isEmpty()) return true;
        byte[] first = rows.files.getFirst();
        if (rows.sizeErrorBytes != 0 || !rows.files.stream().allMatch(name -> Arrays.equals(name, first))) return false;
        for (byte character : first) {
            if (character >= 0 && character < ' ') return true;
        }
        // The garbage may happen to read as text. A table's only file is its own script, unless a sourceURL names it.
        return hasScriptLength(rows, script);
    }

    private static boolean hasScriptLength(DebugRows rows, @Nullable String script) {
        if (script == null) return false;
        int scriptBytes = script.getBytes(UTF_8).length;
        if (!rows.files.isEmpty()) return scriptBytes == rows.files.getFirst().length;
        int hiddenBytes = scriptBytes - rows.damagedFileBytes;
        return hiddenBytes >= 0 && hiddenBytes <= DebugRows.MAX_PADDING_BYTES / rows.count();
    }

    /** The last row's name is never written, but the stated size counts it in place of a second copy of the first. */
    private static byte[] lastName(DebugRows rows) {
        int lengthBytes = rows.files.getFirst().length + rows.sizeErrorBytes;
        return rows.files.reversed().stream()
                .filter(name -> name.length == lengthBytes)
                .findFirst()
                .orElse(new byte[0]);
    }

    /** V8 converts most names to UTF-8, and copies one that it holds as a flat Latin-1 string as it is. */
    private static String decode(byte[] name) {
        String utf8 = new String(name, UTF_8);
        return utf8.indexOf('\uFFFD') < 0 ? utf8 : new String(name, StandardCharsets.ISO_8859_1);
    }
}
