package dev.hotline.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChargingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SYSTEM | /usr/lib/x86_64-linux-gnu/libc.so.6 | malloc                               | malloc/malloc.c
            SYSTEM | /lib/ld-musl-x86_64.so.1            |                                      |
            SYSTEM | /usr/lib/libstdc++.so.6.0.30        | operator new(unsigned long)          |
            SYSTEM | [vdso]                              |                                      |
            SYSTEM | /srv/app                            | memcpy@plt                           |
            SYSTEM | /srv/app                            | memcpy                               | /usr/include/x86_64-linux-gnu/bits/string_fortified.h
            SYSTEM | /srv/app                            | _mm_add_ps                           | /usr/lib/gcc/x86_64-linux-gnu/12/include/xmmintrin.h
            SYSTEM | /srv/app                            | void std::__sort<int*>(int*, int*)   |
            SYSTEM | /srv/app                            | lowest_set_bit                       | /rust/deps/hashbrown-0.16.1/src/control/bitmask.rs
            SYSTEM | /srv/app                            | sort                                 | /rustc/1234/library/alloc/src/slice.rs
            SYSTEM | /srv/app                            | net/http.(*conn).serve               | /usr/local/go/src/net/http/server.go
            SYSTEM | /srv/app                            | slices.Sort[go.shape.[]example.com/a.B] | slices/sort.go
            SYSTEM | /srv/app                            | memeqbody                            | internal/bytealg/equal_amd64.s
            NATIVE | /usr/lib/libcrypto.so.3             | SHA256                               |
            NATIVE | /usr/lib/libcurl.so.4               |                                      |
            NATIVE | /usr/bin/redis-server               |                                      |
            NATIVE | /srv/app                            | std::hash<Key>::operator()(Key)      | /src/key.h
            NATIVE | /srv/app                            | core::Engine::run()                  |
            NATIVE | /srv/app                            | serde_json::from_str                 | /usr/local/cargo/registry/src/serde_json/src/de.rs
            NATIVE | /srv/app                            | main.main                            | /src/main.go
            NATIVE | /srv/app                            | shop/cart.Total                      | shop/cart/cart.go
            NATIVE | /srv/app                            | go.uber.org/zap.(*Logger).Info       | go.uber.org/zap@v1/logger.go
            """)
    void nativeCodeIsTheSystemsByItsModuleItsFileOrElseItsName(
            Charging expected, String module, String function, String file) {
        Position position = Position.at(SourceFunction.named(function), file, 1, null);

        assertThat(Charging.of(new Site(position, Kind.NATIVE, null, false, module, null, null, null)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"SYSTEM, start_thread, nptl/pthread_create.c", "PROGRAM, start_thread, pool.py", "PROGRAM, run, pool.c"
    })
    void libcsStartUpInAnotherProfilersFileTakesNoTime(Charging expected, String function, String file) {
        Position position = Position.at(SourceFunction.named(function), file, 1, null);

        assertThat(Charging.of(Site.resolved(position, Kind.UNKNOWN, null, false)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "SYSTEM SYSTEM NATIVE NATIVE SYSTEM, 2",
        "SYSTEM NATIVE OTHER PROGRAM NATIVE PROGRAM, 3",
        "SYSTEM OTHER NATIVE, 0",
        "OTHER NATIVE, 0",
        "SYSTEM SYSTEM, 0"
    })
    void runtimesLanguageComesFirstAndUnknownCodeHidesItsCallers(String stack, int depth) {
        assertThat(Charging.depthIn(
                        Stream.of(stack.split(" ")).map(Charging::valueOf).toList()))
                .isEqualTo(depth);
    }
}
