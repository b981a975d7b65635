/** Internal: follows processes through perf's events, recorded or live, and sends each sample after its code. */
@NullMarked
package dev.hotline.perf.track;

import org.jspecify.annotations.NullMarked;
