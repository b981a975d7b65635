/** Gives the samples of a running Node.js their JavaScript frames, through its inspector. Internal. */
@NullMarked
package dev.hotline.host.node;

import org.jspecify.annotations.NullMarked;
