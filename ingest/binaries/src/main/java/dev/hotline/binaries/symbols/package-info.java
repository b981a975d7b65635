/** Internal: finds a binary's symbols, converts them to its table, and keeps the tables on disk. */
@NullMarked
package dev.hotline.binaries.symbols;

import org.jspecify.annotations.NullMarked;
