/** Internal: walks a copy of a thread's stack by the tables that compilers leave for exceptions and debuggers. */
@NullMarked
package dev.hotline.binaries.unwind;

import org.jspecify.annotations.NullMarked;
