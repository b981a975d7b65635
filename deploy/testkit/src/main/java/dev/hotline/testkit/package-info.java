/** What the tests of several modules share. Internal. */
@NullMarked
package dev.hotline.testkit;

import org.jspecify.annotations.NullMarked;
