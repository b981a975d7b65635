package dev.hotline.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Puts a test, or a whole class, in the tier of {@code ./hotline test --live}. It is for a test that starts any program
 * but the JDK's, that samples, or that kills a server and waits out Kafka's time-outs. All others are in the quick tier.
 */
@Tag("live")
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface Live {}
