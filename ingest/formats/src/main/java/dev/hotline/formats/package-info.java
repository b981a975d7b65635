/** Tells other profilers' formats apart, and names the services of their profiles. Internal. */
@NullMarked
package dev.hotline.formats;

import org.jspecify.annotations.NullMarked;
