/** Internal: reads pprof's format. */
@NullMarked
package dev.hotline.formats.pprof;

import org.jspecify.annotations.NullMarked;
