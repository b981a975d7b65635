package dev.hotline.runtimes.sourcemap;

import dev.hotline.files.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** A generated script, by lines as JavaScript counts them, from 0. A byte-order mark is no part of the first. */
final class ScriptText {
    private final String text;
    private final boolean hasByteOrderMark;
    private final int[] lineStarts;

    private ScriptText(byte[] bytes) throws IOException {
        text = TextFiles.decodeLeniently(bytes);
        hasByteOrderMark = TextFiles.hasByteOrderMark(bytes);
        IntStream.Builder starts = IntStream.builder().add(0);
        for (int at = 0; at < text.length(); at++) {
            if (endsLine(text.charAt(at)) && !text.startsWith("\r\n", at)) starts.add(at + 1);
        }
        lineStarts = starts.build().toArray();
    }

    /** Leaves the last {@code skippedBytes} unread, so that an inline map is not kept as text. */
    static ScriptText read(Path script, int skippedBytes) throws IOException {
        long sizeBytes = Files.size(script);
        checkSize(sizeBytes);
        try (InputStream in = Files.newInputStream(script)) {
            return new ScriptText(in.readNBytes((int) Math.max(0, sizeBytes - skippedBytes)));
        }
    }

    static void checkSize(long sizeBytes) throws IOException {
        if (sizeBytes > MapLimits.MAX_FILE_BYTES)
            throw new IOException("it has " + sizeBytes + " bytes; the limit is " + MapLimits.MAX_FILE_BYTES);
    }

    static boolean endsLine(char character) {
        return character == '\n' || character == '\r' || character == '\u2028' || character == '\u2029';
    }

    boolean hasByteOrderMark() {
        return hasByteOrderMark;
    }

    int lineCount() {
        return lineStarts.length;
    }

    /** With the line's ending. 0 for a line that the script lacks. */
    int lineChars(int line) {
        if (line >= lineStarts.length) return 0;
        return (line + 1 < lineStarts.length ? lineStarts[line + 1] : text.length()) - lineStarts[line];
    }

    /** The columns must lie within the line. */
    String slice(int line, int startColumn, int endColumn) {
        return text.substring(lineStarts[line] + startColumn, lineStarts[line] + endColumn);
    }
}
