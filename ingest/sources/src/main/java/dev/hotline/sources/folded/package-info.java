/** Internal: reads folded stacks. */
@NullMarked
package dev.hotline.sources.folded;

import org.jspecify.annotations.NullMarked;
