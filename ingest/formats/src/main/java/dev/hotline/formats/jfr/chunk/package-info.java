/** Internal: decodes JFR's container, whose chunks describe their own types. It knows no event's meaning. */
@NullMarked
package dev.hotline.formats.jfr.chunk;

import org.jspecify.annotations.NullMarked;
