/** The rows of a history, and what a database must do to keep them. Internal. */
@NullMarked
package dev.hotline.store.history.db;

import org.jspecify.annotations.NullMarked;
