/** Internal: takes other tools' profiles over HTTP, and sends them to Kafka. */
@NullMarked
package dev.hotline.gateway;

import org.jspecify.annotations.NullMarked;
