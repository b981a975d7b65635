/** The layout and the name of a table from code offsets to source positions. Internal. */
@NullMarked
package dev.hotline.protocol.table;

import org.jspecify.annotations.NullMarked;
