/** Internal: reads the files that Hotline's agents write inside a JVM. */
@NullMarked
package dev.hotline.runtimes.hotspot;

import org.jspecify.annotations.NullMarked;
