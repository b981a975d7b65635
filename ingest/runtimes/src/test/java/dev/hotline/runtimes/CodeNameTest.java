package dev.hotline.runtimes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.names.CodeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodeNameTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            JS:*f /a.js:3:9                          | optimized      | TurboFan    | f                | /a.js            | 3 | 9
            JS:o+'f /a.js:3:9                        | optimized      | Maglev      | f                | /a.js            | 3 | 9
            JS:^open /my dir/a:b.js:3:9              | baseline       | Sparkplug   | open             | /my dir/a:b.js   | 3 | 9
            JS:~get size node:internal/x:3:9         | interpreted    | Ignition    | get size         | node:internal/x  | 3 | 9
            JS:~set x my file.js:3:9                 | interpreted    | Ignition    | set x            | my file.js       | 3 | 9
            JS:*two words file:///a.mjs:3:9          | optimized      | TurboFan    | two words        | file:///a.mjs    | 3 | 9
            JS:* :1:20                               | optimized      | TurboFan    |                  |                  | 1 | 20
            Script:~ /a b.js:1:1                     | interpreted    | Ignition    |                  | /a b.js          | 1 | 1
            LazyCompile:*fib /main.js:7              | optimized      | TurboFan    | fib              | /main.js         | 7 |
            JS:add-2-liftoff                         | wasm           | Liftoff     | add-2            |                  |   |
            RegExp:^a:1:2                            | regexp         |             | ^a:1:2           |                  |   |
            BytecodeHandler:Add                      | builtin        | Ignition    | Add              |                  |   |
            py::A.<locals>.f:C:/a.py                 | interpreted    |             | A.<locals>.f     | C:/a.py          |   |
            void [demo] P::Main(string[])[QuickJitted] | baseline     | QuickJitted | void [demo] P::Main(string[]) |     |   |
            stub ReportStubBlock<Unknown>            | stub           |             | ReportStubBlock<Unknown> |          |   |
            hot:step/2                               | baseline       |             | hot:step/2       |                  |   |
            $hot:step/2-CodeInfoPrologue             | baseline       |             | hot:step/2       |                  |   |
            'Elixir.A':'-go/0-fun-0-'/1              | baseline       |             | 'Elixir.A':'-go/0-fun-0-'/1 |       |   |
            $global::i_rem_div_shared                | stub           |             | global::i_rem_div_shared |          |   |
            hot::codeFooter                          | stub           |             | hot::codeFooter  |                  |   |
            TRACE-12$Cart::total$31                  | optimized      | TRACE       | Cart::total      |                  |   |
            JIT$work                                 | optimized      |             | work             |                  |   |
            JIT$$assign_var                          | stub           |             | assign_var       |                  |   |
            int Work.heavy(int, int)                 | optimized      |             | int Work.heavy(int, int) |          |   |
            UncommonTrapBlob                         | uncommon trap  |             | UncommonTrapBlob |                  |   |
            I2C/C2I adapters                         | adapter        |             | I2C/C2I adapters |                  |   |
            Compile::Fill_buffer                     | buffer         |             | Compile::Fill_buffer |              |   |
            new_instance Runtime1 stub               | stub           |             | new_instance Runtime1 stub |        |   |
            Function::call                           | unknown        |             | Function::call   |                  |   |
            JS:                                      | unknown        |             |                  |                  |   |
            """)
    void nameGivesKindTierAndFunction(
            String name, String kind, String tier, String function, String file, Integer line, Integer column) {
        assertThat(CodeName.parse(name))
                .isEqualTo(new CodeName(Kind.ofLabel(kind), tier, new SourceFunction(function, file, line, column)));
    }
}
