/** Says which of Kafka's records a replay must resolve again. Internal. */
@NullMarked
package dev.hotline.protocol.replay;

import org.jspecify.annotations.NullMarked;
