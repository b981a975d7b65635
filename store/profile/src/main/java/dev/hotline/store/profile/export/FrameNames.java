package dev.hotline.store.profile.export;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.SourceFunction;
import java.util.Objects;

/** A name for every frame, for formats that have nothing else to tell frames apart by. */
final class FrameNames {
    private FrameNames() {}

    static String of(Site site) {
        if (site.group() != null) return site.group().name();
        SourceFunction function = site.position().function();
        if (function.name() != null) return function.name();
        if (site.module() != null && function.line() == null) return "[" + fileName(site.module()) + "]";
        if (function.line() == null) return "[unknown]";
        return "(anonymous " + fileName(Objects.toString(function.file(), "")) + ":" + function.line()
                + (function.column() == null ? "" : ":" + function.column()) + ")";
    }

    private static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1).replaceAll("^\\[|]$", "");
    }
}
