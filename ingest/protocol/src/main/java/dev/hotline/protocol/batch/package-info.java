/** Internal. Writes and reads a batch of samples, as {@code hotline.samples} carries it. */
@NullMarked
package dev.hotline.protocol.batch;

import org.jspecify.annotations.NullMarked;
