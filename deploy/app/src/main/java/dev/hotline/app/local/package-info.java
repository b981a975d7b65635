/** The commands that read files, and need no broker. Internal. */
@NullMarked
package dev.hotline.app.local;

import org.jspecify.annotations.NullMarked;
