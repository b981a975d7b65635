/** Internal: writes small BPF programs and loads them, with neither a compiler nor a library. */
@NullMarked
package dev.hotline.host.bpf;

import org.jspecify.annotations.NullMarked;
