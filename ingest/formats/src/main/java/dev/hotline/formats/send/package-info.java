/** Sends imported profiles through epochs that all of a service's processes share. Internal. */
@NullMarked
package dev.hotline.formats.send;

import org.jspecify.annotations.NullMarked;
