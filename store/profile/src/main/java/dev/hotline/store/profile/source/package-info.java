/** Internal: finds the text of a file that a profile names, within the folders that the user has given. */
@NullMarked
package dev.hotline.store.profile.source;

import org.jspecify.annotations.NullMarked;
