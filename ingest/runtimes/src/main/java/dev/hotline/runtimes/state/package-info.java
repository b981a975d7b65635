/** Internal: the encoding in which a reader saves what it has learnt, for a later reader of the same file. */
@NullMarked
package dev.hotline.runtimes.state;

import org.jspecify.annotations.NullMarked;
