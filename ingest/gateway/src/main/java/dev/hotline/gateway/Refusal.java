package dev.hotline.gateway;

import io.javalin.http.HttpStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Why a request is not taken. {@code parameter} is the one at fault, if one is. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    final HttpStatus status;
    final @Nullable String parameter;

    Refusal(HttpStatus status, String cause) {
        super(cause);
        this.status = status;
        parameter = null;
    }

    /** Whether the same request may be taken later. */
    boolean isPassing() {
        return status == HttpStatus.SERVICE_UNAVAILABLE;
    }

    static Refusal busy() {
        return new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "Too many profiles are being sent. Try again in a moment.");
    }

    Refusal(String parameter, String cause) {
        super(parameter + ": " + cause);
        status = HttpStatus.BAD_REQUEST;
        this.parameter = parameter;
    }
}
