/** Internal: services' CPU time as a bounded set of meters. */
@NullMarked
package dev.hotline.store.history.metrics;

import org.jspecify.annotations.NullMarked;
