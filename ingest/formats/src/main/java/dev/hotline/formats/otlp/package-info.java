/** Internal: reads OpenTelemetry's profiles. */
@NullMarked
package dev.hotline.formats.otlp;

import org.jspecify.annotations.NullMarked;
