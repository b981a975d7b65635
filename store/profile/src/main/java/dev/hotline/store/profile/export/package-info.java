/** Internal: a result in other tools' formats. */
@NullMarked
package dev.hotline.store.profile.export;

import org.jspecify.annotations.NullMarked;
