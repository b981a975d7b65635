package dev.hotline.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Header;
import java.util.Locale;

/** How a request wraps its message, and how its answer must. */
enum Transport {
    JSON(ContentType.JSON) {
        @Override
        byte[] error(Refusal refusal) {
            return json(JsonNodeFactory.instance
                    .objectNode()
                    .put("error", refusal.getMessage())
                    .put("parameter", refusal.parameter));
        }
    },
    OTLP("application/x-protobuf"),
    /** It is only ever refused, and OTLP wants an error in the request's own encoding. */
    OTLP_JSON(ContentType.JSON) {
        @Override
        byte[] error(Refusal refusal) {
            return json(JsonNodeFactory.instance
                    .objectNode()
                    .put("code", RpcCode.of(refusal).number)
                    .put("message", refusal.getMessage()));
        }
    },
    /** The protocol of connectrpc.com, which Pyroscope's push API speaks. */
    CONNECT("application/proto") {
        @Override
        byte[] error(Refusal refusal) {
            RpcCode code = RpcCode.of(refusal);
            // Alloy would take the other for a limit on its rate, and send the same again.
            if (code == RpcCode.RESOURCE_EXHAUSTED) code = RpcCode.INVALID_ARGUMENT;
            return json(JsonNodeFactory.instance
                    .objectNode()
                    .put("code", code.name().toLowerCase(Locale.ROOT))
                    .put("message", refusal.getMessage()));
        }

        @Override
        void refuse(Context context, Refusal refusal) {
            super.refuse(context, refusal);
            context.contentType(ContentType.JSON);
        }
    },
    GRPC(Grpc.CONTENT_TYPE) {
        @Override
        void refuse(Context context, Refusal refusal) {
            Grpc.refuse(context, refusal);
        }

        @Override
        byte[] read(Context context, Bodies bodies) {
            return Grpc.read(context, bodies);
        }

        @Override
        byte[] answer(Context context, byte[] message) {
            return Grpc.answer(context, message);
        }
    };

    private final String contentType;

    Transport(String contentType) {
        this.contentType = contentType;
    }

    private static byte[] json(ObjectNode value) {
        return value.toString().getBytes(UTF_8);
    }

    byte[] error(Refusal refusal) {
        return RpcCode.statusOf(refusal).toByteArray();
    }

    void refuse(Context context, Refusal refusal) {
        if (refusal.isPassing()) context.header(Header.RETRY_AFTER, Long.toString(Refusal.RETRY_AFTER.toSeconds()));
        context.status(refusal.status).contentType(contentType).result(error(refusal));
    }

    /** The message, unpacked. */
    byte[] read(Context context, Bodies bodies) {
        return bodies.read(context);
    }

    /** Sets the headers, and returns the body. */
    byte[] answer(Context context, byte[] message) {
        context.contentType(contentType).res().setContentLength(message.length);
        return message;
    }
}
