/** Internal: reads the JFR files of async-profiler, of the JDK and of Datadog's profiler as samples. */
@NullMarked
package dev.hotline.formats.jfr;

import org.jspecify.annotations.NullMarked;
