/** Internal: DWARF 2 to 5, as far as lines, functions and inlining go. */
@NullMarked
package dev.hotline.binaries.dwarf;

import org.jspecify.annotations.NullMarked;
