/** Internal: ELF files, their sections, segments, notes and symbols. */
@NullMarked
package dev.hotline.binaries.elf;

import org.jspecify.annotations.NullMarked;
