/** Internal: the kernel's list of its symbols, and the host's own boot. */
@NullMarked
package dev.hotline.binaries.kernel;

import org.jspecify.annotations.NullMarked;
