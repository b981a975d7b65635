/** Internal: merges what a binary's formats say of its code into one table. */
@NullMarked
package dev.hotline.binaries.nativetable;

import org.jspecify.annotations.NullMarked;
