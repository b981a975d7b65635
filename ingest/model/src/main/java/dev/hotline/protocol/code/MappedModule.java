package dev.hotline.protocol.code;

import org.jspecify.annotations.Nullable;

/**
 * What a range of executable memory was mapped from.
 *
 * @param path the file, or a name such as {@code [vdso]}; null for anonymous memory
 * @param buildId in lower-case hex, if it is known. Symbols are found by it.
 * @param fileOffsets the mapping's module offset is an offset in the file, and not the ELF address that it should be.
 *     Its frames then get symbols only if it maps the whole of the binary's main executable segment.
 */
public record MappedModule(@Nullable String path, @Nullable String buildId, Kind kind, boolean fileOffsets) {
    public static final MappedModule ANONYMOUS = new MappedModule(null, null, Kind.UNKNOWN);

    /** For a mapping whose module offset is an ELF address, or in the kernel, counts from its text's start. */
    public MappedModule(@Nullable String path, @Nullable String buildId, Kind kind) {
        this(path, buildId, kind, false);
    }
}
