/** Public: what an event measures, which decides how its weights add up. */
@NullMarked
package dev.hotline.protocol.event;

import org.jspecify.annotations.NullMarked;
