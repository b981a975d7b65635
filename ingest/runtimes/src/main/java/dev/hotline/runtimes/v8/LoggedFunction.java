package dev.hotline.runtimes.v8;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;

/** A function, and the part of its script that it spans. */
record LoggedFunction(SourceFunction function, Script script, int startOffset, int endOffset) {
    /** Maglev writes some offsets that are of another function. */
    Position positionAt(int offset) {
        return offset < startOffset || offset > endOffset
                ? Position.somewhereIn(function)
                : script.positionAt(offset, function);
    }
}
