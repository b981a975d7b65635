/** A history in one DuckDB file. Internal. */
@NullMarked
package dev.hotline.store.history.duckdb;

import org.jspecify.annotations.NullMarked;
