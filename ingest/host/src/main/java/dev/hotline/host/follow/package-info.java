/** Internal: gives the tracker what it needs of live processes: their runtimes' files, binaries and labels. */
@NullMarked
package dev.hotline.host.follow;

import org.jspecify.annotations.NullMarked;
