/** Counts a batch's samples by site and by stack. Internal. */
@NullMarked
package dev.hotline.resolver.count;

import org.jspecify.annotations.NullMarked;
