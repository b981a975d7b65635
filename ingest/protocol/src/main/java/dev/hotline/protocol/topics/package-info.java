/** Internal: the topics, and the client settings that Hotline's guarantees rest on. */
@NullMarked
package dev.hotline.protocol.topics;

import org.jspecify.annotations.NullMarked;
