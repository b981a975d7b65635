package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.protocol.wire.Rpc;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;

/**
 * A gRPC call of one message each way, over the web server's HTTP/2. So it has the port, the TLS, the tokens and the limits of
 * any other post, which a gRPC server of its own would each need again.
 *
 * <pre>
 *  0          1                      5
 *  +----------+----------------------+---------+
 *  | isPacked | length (big-endian)  | message |
 *  +----------+----------------------+---------+
 * </pre>
 */
final class Grpc {
    static final String CONTENT_TYPE = "application/grpc";
    private static final int PREFIX_BYTES = 5;
    private static final String STATUS = "grpc-status";

    private Grpc() {}

    static boolean isCall(Context context) {
        String type = requireNonNullElse(context.contentType(), "");
        return type.equals(CONTENT_TYPE)
                || type.startsWith(CONTENT_TYPE + "+proto")
                || type.startsWith(CONTENT_TYPE + ";");
    }

    static byte[] read(Context context, Bodies bodies) {
        return messageOf(bodies.readPacked(context), requireNonNullElse(context.header("grpc-encoding"), ""), bodies);
    }

    static byte[] messageOf(byte[] body, String encoding, Bodies bodies) {
        if (body.length < PREFIX_BYTES || ByteBuffer.wrap(body).getInt(1) != body.length - PREFIX_BYTES)
            throw new BadProfileException("it is not exactly one whole gRPC message");
        return bodies.unpack(Arrays.copyOfRange(body, PREFIX_BYTES, body.length), body[0] == 0 ? "" : encoding);
    }

    /** Sets the headers and the trailers, and returns the body. */
    static byte[] answer(Context context, byte[] message) {
        addHeaders(context);
        context.res().setTrailerFields(() -> Map.of(STATUS, "0"));
        return ByteBuffer.allocate(PREFIX_BYTES + message.length)
                .put((byte) 0)
                .putInt(message.length)
                .put(message)
                .array();
    }

    /** With no message, the status goes in the headers. */
    static void refuse(Context context, Refusal refusal) {
        Rpc.Status status = RpcCode.statusOf(refusal);
        addHeaders(context);
        context.header(STATUS, Integer.toString(status.getCode()))
                .header(
                        "grpc-message",
                        URLEncoder.encode(status.getMessage(), UTF_8).replace('+', ' '))
                .header(
                        "grpc-status-details-bin",
                        Base64.getEncoder().withoutPadding().encodeToString(status.toByteArray()));
    }

    private static void addHeaders(Context context) {
        context.status(HttpStatus.OK).contentType(CONTENT_TYPE).header("grpc-accept-encoding", "gzip,zstd");
    }
}
