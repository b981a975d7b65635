/** The commands that prepare and check a cluster. Internal. */
@NullMarked
package dev.hotline.app.setup;

import org.jspecify.annotations.NullMarked;
