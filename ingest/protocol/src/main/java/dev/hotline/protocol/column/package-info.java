/** Packed columns of numbers, of which tables and batches are made. Internal. */
@NullMarked
package dev.hotline.protocol.column;

import org.jspecify.annotations.NullMarked;
