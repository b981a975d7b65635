/** The commands that run until they are stopped: the broker, a resolver and the history. Internal. */
@NullMarked
package dev.hotline.app.server;

import org.jspecify.annotations.NullMarked;
