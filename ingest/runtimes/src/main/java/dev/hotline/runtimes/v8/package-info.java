/** Internal: V8's log, which has the true position and the inlined calls of each row of code, and has them at once. */
@NullMarked
package dev.hotline.runtimes.v8;

import org.jspecify.annotations.NullMarked;
