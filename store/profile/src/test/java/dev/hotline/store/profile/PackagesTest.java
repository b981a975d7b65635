package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackagesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /app/node_modules/a/node_modules/@scope/b/lib/x.js             | f                             |                             | @scope/b                   | npm package
            /app/node_modules/.pnpm/lodash@4.17.21/node_modules/lodash/x.js | f                            |                             | lodash                     | npm package
            webpack://shop/./node_modules/marked/x.js                      | f                             |                             | marked                     | npm package
            ../src/x.cc                                                    | f                             | /app/node_modules/sharp/x.node | sharp                   | npm package
            node:internal/timers                                           | f                             |                             | Node.js                    | runtime
            /srv/app.js                                                    | f                             |                             | shop                       | own code
            /v/lib/python3.12/site-packages/flask/app.py                   | f                             |                             | flask                      | python package
            /usr/lib/python3/dist-packages/six.py                          | f                             |                             | six                        | python package
                                                                           | f                             | /v/site-packages/numpy.libs/libopenblas.so | numpy       | python package
            /usr/lib/python3.11/json/decoder.py                            | f                             |                             | Python                     | runtime
            <frozen importlib._bootstrap>                                  | f                             |                             | Python                     | runtime
            com/google/gson/Gson.java                                      | com.google.gson.Gson$1.read   |                             | com.google.gson            | java package
            Gson.java                                                      | com/google/gson/Gson.toJson   |                             | com.google.gson            | java package
            kotlin/text/Strings.kt                                         | trim                          |                             | kotlin.text                | java package
            Main.java                                                      | Main.main                     |                             | shop                       | own code
            /root/go/pkg/mod/github.com/!burnt!sushi/toml@v1.3.2/lex.go    | github.com/BurntSushi/toml.f  | /app/server                 | github.com/BurntSushi/toml | go module
            go.uber.org/zap@v1.27.0/zapcore/entry.go                       | go.uber.org/zap/zapcore.f     | /app/server                 | go.uber.org/zap            | go module
            /src/vendor/golang.org/x/net/http2/frame.go                    | golang.org/x/net/http2.f      | /app/server                 | golang.org/x/net           | go module
            /usr/local/go/src/net/http/server.go                           | net/http.(*conn).serve        | /app/server                 | std                        | go module
            /src/main.go                                                   | main.main                     | /app/server                 | shop                       | own code
            /h/.cargo/registry/src/index.crates.io-6f17d22bba15001f/regex-automata-0.4.7/src/a.rs | f      | /app/server                 | regex-automata             | rust crate
            /h/.cargo/git/checkouts/tokio-0123456789abcdef/1234567/src/a.rs | f                            | /app/server                 | tokio                      | rust crate
            /rustc/90b35a62/library/core/src/ptr/mod.rs                    | f                             | /app/server                 | core                       | rust crate
            /rust/deps/hashbrown-0.15.2/src/raw/mod.rs                     | f                             | /app/server                 | hashbrown                  | rust crate
            /src/shop/src/main.rs                                          | f                             | /app/server                 | shop                       | own code
            ./crypto/sha.c                                                 | f                             | /usr/lib/libcrypto.so.3     | libcrypto.so               | shared library
                                                                           | f                             | /lib/libc-2.31.so           | libc.so                    | shared library
            /src/main.c                                                    | f                             | /usr/bin/redis-server       | redis-server               | executable
                                                                           | f                             |                             | (no file)                  | unknown
            """)
    void siteIsInThePackageThatItsPathsShow(String file, String function, String module, String name, String type) {
        Site site = new Site(
                        Position.at(SourceFunction.named(function), file, null, null),
                        Kind.UNKNOWN,
                        null,
                        false,
                        module,
                        null,
                        null,
                        null)
                .in(new Group("shop", Group.Type.SERVICE));

        Site key = Grouping.PACKAGE.keyOf(site);

        assertThat(key.group().name() + ", " + key.group().type().label()).isEqualTo(name + ", " + type);
        assertThat(Grouping.PACKAGE.idOf(key)).isEqualTo(Grouping.PACKAGE.idOf(site));
    }
}
