package dev.hotline.gateway;

import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.Rpc;

/** gRPC's codes. OTLP's clients send again after {@link #UNAVAILABLE} and {@link #CANCELLED}, and after none of the others. */
enum RpcCode {
    CANCELLED(1),
    INVALID_ARGUMENT(3),
    PERMISSION_DENIED(7),
    RESOURCE_EXHAUSTED(8),
    UNIMPLEMENTED(12),
    INTERNAL(13),
    UNAVAILABLE(14),
    UNAUTHENTICATED(16);

    /** A gRPC client takes 8 KiB of headers, and the message is in two of them, escaped. */
    private static final int MAX_MESSAGE_CHARS = 500;

    final int number;

    RpcCode(int number) {
        this.number = number;
    }

    static RpcCode of(Refusal refusal) {
        return switch (refusal.status) {
            case UNAUTHORIZED -> UNAUTHENTICATED;
            case FORBIDDEN -> PERMISSION_DENIED;
            case REQUEST_TIMEOUT -> CANCELLED;
            case CONTENT_TOO_LARGE -> RESOURCE_EXHAUSTED;
            case METHOD_NOT_ALLOWED, UNSUPPORTED_MEDIA_TYPE -> UNIMPLEMENTED;
            case SERVICE_UNAVAILABLE -> UNAVAILABLE;
            case INTERNAL_SERVER_ERROR -> INTERNAL;
            default -> INVALID_ARGUMENT;
        };
    }

    static Rpc.Status statusOf(Refusal refusal) {
        Rpc.Status.Builder status = Rpc.Status.newBuilder()
                .setCode(of(refusal).number)
                .setMessage(Limits.clip(String.valueOf(refusal.getMessage()), MAX_MESSAGE_CHARS));
        if (refusal.isPassing()) {
            Rpc.RetryInfo.Builder retry = Rpc.RetryInfo.newBuilder();
            retry.getDelayBuilder().setSeconds(Refusal.RETRY_AFTER.toSeconds());
            status.addDetailsBuilder()
                    .setTypeUrl("type.googleapis.com/google.rpc.RetryInfo")
                    .setValue(retry.build().toByteString());
        }
        return status.build();
    }
}
