package dev.hotline.app.cli;

import dev.hotline.producer.ProducerException;
import dev.hotline.store.code.StoreFullException;
import dev.hotline.store.history.db.HistoryException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Says in one line what went wrong, and where it can, what to do. */
public final class Failures {
    private Failures() {}

    /** Returns null for a fault in Hotline itself, which needs its stack trace. */
    public static @Nullable String describe(Throwable failure, @Nullable String bootstrap) {
        Throwable root = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList()
                .getLast();
        if (root instanceof OutOfMemoryError) {
            return "out of memory. Give it a larger heap, as with HOTLINE_JAVA_OPTS=-Xmx8g.";
        }
        // Kafka quotes the word that it stopped at, which may be a part of the password.
        if (failure instanceof KafkaException
                && Stream.of(root.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig")))
            return "sasl.jaas.config in --kafka-config cannot be parsed. It reads as `MODULE required username=\"NAME\" password=\"SECRET\";`.";
        return switch (failure) {
            case CompletionException wrapper when wrapper.getCause() != null -> describe(wrapper.getCause(), bootstrap);
            case ProducerException wrapper when wrapper.getCause() != null -> describe(wrapper.getCause(), bootstrap);
            case TimeoutException _ ->
                "no Kafka broker answers at " + bootstrap
                        + ". Check the address, and that --kafka-config matches the broker's TLS and SASL, or start one with `hotline broker`.";
            case KafkaException _
            when root instanceof AuthorizationException ->
                "Kafka at " + bootstrap + " does not allow this: " + root.getMessage()
                        + " docs/security.md lists each role's ACLs.";
            case KafkaException _ -> "Kafka" + (bootstrap == null ? "" : " at " + bootstrap) + ": " + root.getMessage();
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            case NoSuchFileException missing -> missing.getFile() + ": no such file or folder";
            case FileAlreadyExistsException taken -> taken.getFile() + ": expected a folder, and this is a file";
            case StoreFullException _ ->
                failure.getMessage()
                        + ". Raise a resolver's --store-size, or the heap, as with HOTLINE_JAVA_OPTS=-Xmx8g.";
            case IOException _, HistoryException _ -> failure.getMessage();
            default -> null;
        };
    }
}
