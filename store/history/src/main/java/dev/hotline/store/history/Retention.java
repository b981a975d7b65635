package dev.hotline.store.history;

import java.time.Duration;

/**
 * What the history keeps.
 *
 * @param minutesAge how long it keeps each minute apart, and not only each hour
 * @param maxBytes past these the oldest minutes go, and then the oldest hours
 */
public record Retention(Duration age, Duration minutesAge, long maxBytes) {}
