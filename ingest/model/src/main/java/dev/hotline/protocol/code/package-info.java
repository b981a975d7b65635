/** Public: how a producer describes code, from a function's name to its table of positions. */
@NullMarked
package dev.hotline.protocol.code;

import org.jspecify.annotations.NullMarked;
