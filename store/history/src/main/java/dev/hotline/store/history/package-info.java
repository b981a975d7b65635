/** Counts over time, in DuckDB. Internal. */
@NullMarked
package dev.hotline.store.history;

import org.jspecify.annotations.NullMarked;
