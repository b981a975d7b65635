/** Internal: joins a recording with the files that its runtimes wrote, and replays it through the tracker. */
@NullMarked
package dev.hotline.perf.capture;

import org.jspecify.annotations.NullMarked;
