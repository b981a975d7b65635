/** Internal: reads pprof's format. */
@NullMarked
package dev.hotline.sources.pprof;

import org.jspecify.annotations.NullMarked;
