/** Races two users of one store. Internal. Stores are slow to open, so each actor keeps its own from round to round. */
@NullMarked
package dev.hotline.store.stress;

import org.jspecify.annotations.NullMarked;
