package dev.hotline.store.history.duckdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * DuckDB's driver unpacks 60 MB of native code into a temporary file, and deletes that only at an orderly exit. A server
 * that is killed again and again would fill the temporary folder.
 */
final class UnpackedLibrary {
    /** The digits are those of a temporary file. A library that was installed has none. */
    private static final Pattern MAPPED = Pattern.compile("(?m)/(libduckdb_java\\d+\\.so)$");

    private UnpackedLibrary() {}

    /** Once it is loaded. Its mapping outlives its name, and tells it from the files of other processes. */
    static void unlink() {
        try {
            Matcher mapped = MAPPED.matcher(Files.readString(Path.of("/proc/self/maps"), ISO_8859_1));
            if (mapped.find()) Files.deleteIfExists(Path.of(System.getProperty("java.io.tmpdir"), mapped.group(1)));
        } catch (IOException _) {
            // With no /proc, it is left to the exit.
        }
    }
}
