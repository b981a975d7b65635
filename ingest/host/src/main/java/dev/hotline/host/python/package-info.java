/** Internal: finds the Python frames of each sample, with no change to the process. */
@NullMarked
package dev.hotline.host.python;

import org.jspecify.annotations.NullMarked;
