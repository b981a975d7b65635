/** Internal: takes places in generated JavaScript back to their sources, by the source maps of ECMA-426. */
@NullMarked
package dev.hotline.runtimes.sourcemap;

import org.jspecify.annotations.NullMarked;
