/** The records of {@code hotline.stacks}, read and written. Internal. */
@NullMarked
package dev.hotline.protocol.stacks;

import org.jspecify.annotations.NullMarked;
