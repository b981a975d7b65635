/** Internal: joins a recording with the files that its runtimes wrote, and replays it into a producer. */
@NullMarked
package dev.hotline.perf.capture;

import org.jspecify.annotations.NullMarked;
