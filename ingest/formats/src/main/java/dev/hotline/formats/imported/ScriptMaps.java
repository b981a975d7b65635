package dev.hotline.formats.imported;

import dev.hotline.protocol.code.Position;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Where each service's positions are to be shown, such as through the source maps of its version. */
public interface ScriptMaps {
    UnaryOperator<Position> AS_STATED = position -> position;
    ScriptMaps NONE = (_, _) -> AS_STATED;

    /** Null stands for what the profile does not say. Processes that get the very same answer share their stacks. */
    UnaryOperator<Position> of(@Nullable String service, @Nullable String version);
}
