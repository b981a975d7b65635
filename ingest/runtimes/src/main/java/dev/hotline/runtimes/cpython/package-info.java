/** Internal: CPython's frames and code objects, as they lie in a process's memory. */
@NullMarked
package dev.hotline.runtimes.cpython;

import org.jspecify.annotations.NullMarked;
