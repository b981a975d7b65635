/** What was counted and where: sites, counts, events and trees of stacks. Internal. */
@NullMarked
package dev.hotline.model;

import org.jspecify.annotations.NullMarked;
