package dev.hotline.formats.send;

import dev.hotline.formats.imported.ImportedFrame;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the file behind a mapping, beside what its profile says.
 *
 * @param buildId under which its table is found
 * @param hasLines whether that table gives lines and inlined calls
 * @param elfAddress where the mapping starts, if the binary itself was at hand
 */
public record KnownBinary(@Nullable String buildId, boolean hasLines, OptionalLong elfAddress) {
    public static KnownBinary none(ImportedFrame.Mapping mapping) {
        return new KnownBinary(mapping.buildId(), false, OptionalLong.empty());
    }
}
