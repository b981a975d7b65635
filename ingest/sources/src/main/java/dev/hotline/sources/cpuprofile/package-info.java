/** Internal: reads V8's {@code .cpuprofile}. */
@NullMarked
package dev.hotline.sources.cpuprofile;

import org.jspecify.annotations.NullMarked;
