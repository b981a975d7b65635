/** Internal: what was at each address of a process, at each time. */
@NullMarked
package dev.hotline.protocol.space;

import org.jspecify.annotations.NullMarked;
