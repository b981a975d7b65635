/** The commands that sample or publish. Internal. */
@NullMarked
package dev.hotline.app.send;

import org.jspecify.annotations.NullMarked;
