/** Counts over time, and the queries on them. Internal. */
@NullMarked
package dev.hotline.store.history;

import org.jspecify.annotations.NullMarked;
