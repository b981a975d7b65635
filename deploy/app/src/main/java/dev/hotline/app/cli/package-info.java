/** What all commands share: common flags, their converters, and errors. Internal. */
@NullMarked
package dev.hotline.app.cli;

import org.jspecify.annotations.NullMarked;
