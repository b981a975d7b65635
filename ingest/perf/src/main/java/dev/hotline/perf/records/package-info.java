/** Internal: reads Linux perf's recordings. */
@NullMarked
package dev.hotline.perf.records;

import org.jspecify.annotations.NullMarked;
