/** The HTTP API and the page. The routes are public, as {@code api/openapi.yaml} describes them; these classes are internal. */
@NullMarked
package dev.hotline.web;

import org.jspecify.annotations.NullMarked;
