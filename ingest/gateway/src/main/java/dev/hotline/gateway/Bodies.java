package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** Reads one request's body, and what is packed within it. All its profiles together may have {@code maxBytes}, unpacked. */
final class Bodies {
    private static final Pattern COUNT_AND_NAME = Pattern.compile("[ \\t]\\d++[^\\s.,;>)]");
    /** zstd's window lies outside the heap. Senders use up to 8 MiB, and this allows 32. */
    private static final int MAX_ZSTD_WINDOW_BITS = 25;

    final LongConsumer heap;
    private final int maxBytes;
    private long partsBytes;

    Bodies(int maxBytes, LongConsumer heap) {
        this.maxBytes = maxBytes;
        this.heap = heap;
    }

    /** Before a request waits for its turn. */
    static void checkLength(Context context, int maxBytes) {
        if (context.req().getContentLengthLong() > maxBytes) throw tooLarge("it has", maxBytes);
    }

    private static BadProfileException tooLarge(String verb, int maxBytes) {
        return BadProfileException.tooLarge(verb + " over " + (maxBytes >> 20) + " MiB, which is the limit");
    }

    byte[] read(Context context) {
        byte[] body = unpack(readPacked(context), requireNonNullElse(context.header(Header.CONTENT_ENCODING), ""));
        // It is curl's default, with --data-binary too.
        boolean mayBeCurlsForm =
                requireNonNullElse(context.contentType(), "").startsWith("application/x-www-form-urlencoded");
        if (mayBeCurlsForm && hasJoinedLines(body))
            throw new BadProfileException(
                    "its lines run together, as `curl -d` leaves them. Send a file by --data-binary @FILE, or end a lone stack with a line end");
        return body;
    }

    byte[] readPacked(Context context) {
        try {
            return ProfileFormats.readUpTo(context.bodyInputStream(), maxBytes, "it has", heap);
        } catch (IOException e) {
            throw new BadProfileException("it broke off, or stalled, before its end");
        }
    }

    /** gzip is known by its first bytes, since a file may have it whatever the request's encoding. */
    byte[] unpack(byte[] packed, String encoding) {
        return ProfileFormats.gunzip(
                switch (encoding.toLowerCase(Locale.ROOT)) {
                    case "", "identity", "gzip" -> packed;
                    case "zstd" -> unzstd(packed);
                    default ->
                        throw new Refusal(
                                HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send it plain, or compressed with gzip or zstd.");
                },
                maxBytes,
                heap);
    }

    private byte[] unzstd(byte[] packed) {
        try (ZstdInputStreamNoFinalizer in =
                new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(packed), RecyclingBufferPool.INSTANCE)) {
            return ProfileFormats.readUpTo(in.setLongMax(MAX_ZSTD_WINDOW_BITS), maxBytes, "it unpacks to", heap);
        } catch (IOException e) {
            throw new BadProfileException("its zstd stream is damaged or cut short (" + e.getMessage() + ")");
        }
    }

    /** For a form's field, or one profile of several, which may be gzipped by itself. */
    byte[] unpackPart(byte[] part) {
        byte[] plain = ProfileFormats.gunzip(part, maxBytes, heap);
        partsBytes += plain.length;
        if (partsBytes > maxBytes) throw tooLarge("its parts unpack to", maxBytes);
        return plain;
    }

    /** Folded stacks with no line ends would pass for one stack, with the last line's count. */
    private static boolean hasJoinedLines(byte[] body) {
        for (byte each : body) if (each >= 0 && each < ' ' && each != '\t') return false;
        return body.length > 0
                && Character.isDigit(body[body.length - 1])
                && COUNT_AND_NAME.matcher(new String(body, ISO_8859_1)).find();
    }
}
