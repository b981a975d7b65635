/** Applies an epoch's code records to its address space. Internal. */
@NullMarked
package dev.hotline.resolver.epoch;

import org.jspecify.annotations.NullMarked;
