/** Internal: reads the perf map files in which runtimes name their code. */
@NullMarked
package dev.hotline.runtimes.perfmap;

import org.jspecify.annotations.NullMarked;
