/** What runtimes write about their generated code, a package for each kind of file. Internal. */
@NullMarked
package dev.hotline.runtimes;

import org.jspecify.annotations.NullMarked;
