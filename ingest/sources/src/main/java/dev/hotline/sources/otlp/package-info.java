/** Internal: reads OpenTelemetry's profiles. */
@NullMarked
package dev.hotline.sources.otlp;

import org.jspecify.annotations.NullMarked;
