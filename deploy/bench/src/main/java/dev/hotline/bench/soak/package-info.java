/** Internal: the fault harness, which runs a fleet against real brokers and resolvers while it breaks them. */
@NullMarked
package dev.hotline.bench.soak;

import org.jspecify.annotations.NullMarked;
