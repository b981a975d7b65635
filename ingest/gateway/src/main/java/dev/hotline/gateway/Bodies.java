package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** Reads requests' bodies, of up to {@code maxBytes} unpacked. */
record Bodies(int maxBytes) {
    private static final Pattern COUNT_AND_NAME = Pattern.compile("[ \\t]\\d++[^\\s.,;>)]");

    void checkHeaders(Context context, boolean isOtlp) {
        if (context.req().getContentLengthLong() > maxBytes)
            throw BadProfileException.tooLarge("it has over " + (maxBytes >> 20) + " MiB, which is the limit");
        String type = requireNonNullElse(context.contentType(), "");
        if (type.startsWith("multipart/")
                || (isOtlp && type.startsWith("application/json"))
                || !requireNonNullElse(context.header(Header.CONTENT_ENCODING), "")
                        .matches("(?i)|gzip|identity")) {
            throw new Refusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                    "Send the profile itself as the body, plain or gzipped, and OTLP in protobuf.");
        }
    }

    byte[] read(Context context, LongConsumer heap) {
        // It is curl's default, with --data-binary too.
        boolean mayBeCurlsForm =
                requireNonNullElse(context.contentType(), "").startsWith("application/x-www-form-urlencoded");
        byte[] body;
        try {
            body = ProfileFormats.unpack(context.bodyInputStream(), maxBytes, heap);
        } catch (IOException e) {
            throw new BadProfileException("it broke off, or stalled, before its end");
        }
        if (mayBeCurlsForm && hasJoinedLines(body))
            throw new BadProfileException(
                    "its lines run together, as `curl -d` leaves them. Send a file by --data-binary @FILE, or end a lone stack with a line end");
        return body;
    }

    /** Folded stacks with no line ends would pass for one stack, with the last line's count. */
    private static boolean hasJoinedLines(byte[] body) {
        for (byte each : body) if (each >= 0 && each < ' ' && each != '\t') return false;
        return body.length > 0
                && Character.isDigit(body[body.length - 1])
                && COUNT_AND_NAME.matcher(new String(body, ISO_8859_1)).find();
    }
}
