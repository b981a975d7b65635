/** The commands that read counts back from Kafka or the history. Internal. */
@NullMarked
package dev.hotline.app.query;

import org.jspecify.annotations.NullMarked;
