/** Resolves chosen records of Kafka's again, and commits nothing. Internal. */
@NullMarked
package dev.hotline.resolver.replay;

import org.jspecify.annotations.NullMarked;
