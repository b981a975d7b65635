/** Reads what Pyroscope's clients send: their names and tags, and their ways with pprof, JFR and folded stacks. Internal. */
@NullMarked
package dev.hotline.formats.pyroscope;

import org.jspecify.annotations.NullMarked;
