/** Internal: reads the jitdump files in which runtimes record their code and its lines. */
@NullMarked
package dev.hotline.runtimes.jitdump;

import org.jspecify.annotations.NullMarked;
