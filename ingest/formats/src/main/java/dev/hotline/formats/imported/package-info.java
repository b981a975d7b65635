/** Internal: what other profilers' files have in common, which is stacks of frames that may already have their names. */
@NullMarked
package dev.hotline.formats.imported;

import org.jspecify.annotations.NullMarked;
