/** A resolver's settings, and the quotas that it keeps each service to. Internal. */
@NullMarked
package dev.hotline.resolver.settings;

import org.jspecify.annotations.NullMarked;
