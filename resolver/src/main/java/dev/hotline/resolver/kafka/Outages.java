package dev.hotline.resolver.kafka;

import dev.hotline.model.Warning;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Tells the failures of Kafka that pass from those that waiting cannot cure. */
final class Outages {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private Outages() {}

    /** Warns and pauses, or else throws the failure. */
    static void waitOut(KafkaException failure, Consumer<Warning> warnings) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (isFinal(cause)) throw failure;
        }
        pause("trying again, after this from Kafka: " + failure.getMessage(), warnings);
    }

    static void pause(String why, Consumer<Warning> warnings) {
        warnings.accept(Warning.of(Warning.Kind.OUTAGE, why));
        LockSupport.parkNanos(RETRY_PAUSE.toNanos());
    }

    private static boolean isFinal(Throwable cause) {
        return cause instanceof AuthenticationException
                || cause instanceof AuthorizationException
                || cause instanceof ConfigException
                || cause instanceof UnsupportedVersionException
                || cause instanceof RecordTooLargeException
                || cause instanceof InterruptException;
    }
}
