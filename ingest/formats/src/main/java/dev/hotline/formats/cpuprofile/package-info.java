/** Internal: reads V8's {@code .cpuprofile}. */
@NullMarked
package dev.hotline.formats.cpuprofile;

import org.jspecify.annotations.NullMarked;
