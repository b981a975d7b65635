/** A history in ClickHouse, which any number of servers share. Internal. */
@NullMarked
package dev.hotline.store.history.clickhouse;

import org.jspecify.annotations.NullMarked;
