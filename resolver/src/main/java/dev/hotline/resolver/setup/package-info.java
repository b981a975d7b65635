/** Internal: makes the topics for a cluster, and checks that a cluster suits the resolvers. */
@NullMarked
package dev.hotline.resolver.setup;

import org.jspecify.annotations.NullMarked;
