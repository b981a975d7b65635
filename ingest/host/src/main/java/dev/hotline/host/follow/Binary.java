package dev.hotline.host.follow;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.protocol.table.NativeTable;
import org.jspecify.annotations.Nullable;

/** Something whose symbols are sent: a file that is still to be converted, or a table made from the kernel's listing. */
record Binary(
        String buildId, @Nullable ElfFile file, @Nullable NativeTable table) {}
