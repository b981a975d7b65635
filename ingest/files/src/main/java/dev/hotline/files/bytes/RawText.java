package dev.hotline.files.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.model.Limits;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/** Names in binary files, which are UTF-8 only by custom. */
public final class RawText {
    private static final int ESCAPE_CHARS = 4;

    private RawText() {}

    public static String of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    /** A byte that is not UTF-8 is spelt as {@code \xF6}. With one mark for them all, different names would become one. */
    public static String of(byte[] bytes, int start, int sizeBytes) {
        String text = new String(bytes, start, sizeBytes, UTF_8);
        if (text.indexOf('\uFFFD') < 0) return text;
        ByteBuffer in = ByteBuffer.wrap(bytes, start, sizeBytes);
        // No table keeps more of a name, so a long run of bad bytes need not take four times its size.
        CharBuffer out =
                CharBuffer.allocate((int) Math.min((long) ESCAPE_CHARS * sizeBytes, 2L * Limits.MAX_TEXT_CHARS));
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(in, out, true).isError() && out.remaining() >= ESCAPE_CHARS)
            out.put("\\x").put(HexFormat.of().withUpperCase().toHexDigits(in.get()));
        return out.flip().toString();
    }
}
