/** Internal: turns the mangled symbols of C++ and Rust into names as people read them. */
@NullMarked
package dev.hotline.binaries.demangle;

import org.jspecify.annotations.NullMarked;
