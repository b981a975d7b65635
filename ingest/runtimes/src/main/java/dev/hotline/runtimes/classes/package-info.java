/** Internal: what class files tell of the source beyond a JVM's frames, such as Kotlin's inline functions. */
@NullMarked
package dev.hotline.runtimes.classes;

import org.jspecify.annotations.NullMarked;
