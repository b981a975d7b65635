/** Feeds the history from Kafka. Internal. */
@NullMarked
package dev.hotline.store.history.kafka;

import org.jspecify.annotations.NullMarked;
