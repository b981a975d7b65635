/** Internal: finds the kind, the tier and the function in the name that a runtime gives its code. */
@NullMarked
package dev.hotline.runtimes.names;

import org.jspecify.annotations.NullMarked;
