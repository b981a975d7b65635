package dev.hotline.host.follow;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.protocol.table.NativeTable;
import org.jspecify.annotations.Nullable;

/** A file that live processes have mapped, or a part of the kernel. {@code file} is null for that. */
record Binary(
        String buildId, @Nullable ElfFile file, @Nullable NativeTable table) {}
