/** The rows of {@code hotline.lines}, read and written. Internal. */
@NullMarked
package dev.hotline.protocol.lines;

import org.jspecify.annotations.NullMarked;
