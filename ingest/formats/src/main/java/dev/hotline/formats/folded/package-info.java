/** Internal: reads folded stacks. */
@NullMarked
package dev.hotline.formats.folded;

import org.jspecify.annotations.NullMarked;
