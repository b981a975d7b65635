/** Internal: listening for HTTP, and who may ask: the token, TLS, the Host header, and the routes for health. */
@NullMarked
package dev.hotline.web.listen;

import org.jspecify.annotations.NullMarked;
