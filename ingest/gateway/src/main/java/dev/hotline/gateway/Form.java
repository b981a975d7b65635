package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.imported.BadProfileException;
import io.javalin.http.Context;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** The fields of a multipart form that has been read whole, within the limits of any body. */
final class Form extends MultiPart.AbstractPartsListener {
    /** Pyroscope's clients send up to three. */
    private static final int MAX_FIELDS = 16;

    private static final int MAX_HEADER_BYTES = 8 << 10;

    private final Map<String, byte[]> fields = new HashMap<>();
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private boolean isWhole;

    private Form() {}

    static boolean isOne(Context context) {
        return requireNonNullElse(context.contentType(), "")
                .toLowerCase(Locale.ROOT)
                .startsWith("multipart/");
    }

    /** A client chooses a new boundary for each attempt, so only the rest shows a repeat. The type is null for no form. */
    static byte[] withoutBoundary(byte[] body, @Nullable String contentType) {
        String boundary = contentType == null ? null : MultiPart.extractBoundary(contentType);
        return boundary == null
                ? body
                : new String(body, ISO_8859_1).replace(boundary, "").getBytes(ISO_8859_1);
    }

    static Map<String, byte[]> fieldsOf(byte[] body, String contentType) {
        String boundary = MultiPart.extractBoundary(contentType);
        if (boundary == null || boundary.isEmpty())
            throw new BadProfileException("its form's Content-Type names no boundary");
        Form form = new Form();
        MultiPart.Parser parser = new MultiPart.Parser(boundary, form);
        parser.setMaxParts(MAX_FIELDS);
        parser.setPartHeadersMaxLength(MAX_HEADER_BYTES);
        parser.parse(Content.Chunk.from(ByteBuffer.wrap(body), /* last= */ true));
        if (!form.isWhole)
            throw new BadProfileException("its form is damaged, cut short, or of over " + MAX_FIELDS + " fields");
        return form.fields;
    }

    @Override
    public void onPartContent(Content.Chunk chunk) {
        content.writeBytes(BufferUtil.toArray(chunk.getByteBuffer()));
    }

    @Override
    public void onPart(@Nullable String name, @Nullable String fileName, HttpFields headers) {
        fields.put(requireNonNullElse(name, ""), content.toByteArray());
        content.reset();
    }

    @Override
    public void onComplete() {
        isWhole = true;
    }
}
