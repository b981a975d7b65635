/** Internal: the table that Go's runtime keeps of its own functions, which stripping leaves in place. */
@NullMarked
package dev.hotline.binaries.golang;

import org.jspecify.annotations.NullMarked;
