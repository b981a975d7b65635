/** Internal: reading the numbers and strings that binary files, such as ELF and DWARF, are made of. */
@NullMarked
package dev.hotline.files.bytes;

import org.jspecify.annotations.NullMarked;
