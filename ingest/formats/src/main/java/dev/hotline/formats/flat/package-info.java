/** Protobuf, decoded into a few arrays and not into an object for each message. */
@NullMarked
package dev.hotline.formats.flat;

import org.jspecify.annotations.NullMarked;
