/** Internal: opens perf events on processes, a cgroup or the host, and reads what the kernel writes for them. */
@NullMarked
package dev.hotline.host.perf;

import org.jspecify.annotations.NullMarked;
