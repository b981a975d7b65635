/** Turns an offset in some code into a source position. Internal. */
@NullMarked
package dev.hotline.resolver.frame;

import org.jspecify.annotations.NullMarked;
