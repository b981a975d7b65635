package dev.hotline.binaries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Equal functions that real linkers and compilers have folded into one, and the aliases that only look the same. */
@Live
class SharedCodeTest {
    private static final String FOLDED = " -O1 -ffunction-sections -fPIC -shared -Wl,--icf=all ";

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    private void write(String name, String source) throws IOException {
        Files.writeString(shop.file(name), source);
    }

    /** The distinct chains of every byte of the function that nm lists under that name, as "function:line". */
    private List<String> chainsOf(String namePattern, String listed, String binary) throws Exception {
        String[] cells = shop.run("nm -SC --defined-only " + listed + " | grep -E ' [tTW] " + namePattern + "'")
                .split(" ", -1);
        long start = Long.parseLong(cells[0], 16);
        List<Long> addresses = LongStream.range(start, start + Long.parseLong(cells[1], 16))
                .boxed()
                .toList();
        return Lookups.of(shop.file(binary), addresses).byAddress().values().stream()
                .map(chain -> chain.stream()
                        .map(frame -> frame.function() + ":" + frame.line())
                        .collect(Collectors.joining(" < ")))
                .distinct()
                .toList();
    }

    private List<String> chainsOf(String namePattern) throws Exception {
        return chainsOf(namePattern, "built", "built");
    }

    @ParameterizedTest
    @ValueSource(strings = {"clang -fuse-ld=lld", "gcc -fuse-ld=lld", "gcc -fuse-ld=gold", "gcc -fuse-ld=mold"})
    void linkersTwinsAreSharedWithAnyDebugInformationOrNone(String compiler) throws Exception {
        for (String debug : List.of("-g", "-g1", "-g -gsplit-dwarf", "-g0")) {
            for (String linkage : List.of("", "static")) {
                if (compiler.endsWith("gold") && !linkage.isEmpty()) continue;
                for (String language : List.of("c", "c++")) {
                    String command = compiler + FOLDED + debug + " -DLINKAGE=" + linkage + " -x " + language;
                    shop.run(command + " twins.c -o built");
                    assertThat(chainsOf("(idle|busy)"))
                            .as(command)
                            .containsExactly(
                                    language.equals("c")
                                            ? "shared by busy and idle:0"
                                            : "shared by busy(long) and idle(long):0");
                }
            }
        }
    }

    /** gold always drops the symbol of a local function that it folds, and {@code -x} drops both. */
    @ParameterizedTest
    @CsvSource({
        "gcc -fuse-ld=gold -g, shared by busy and idle",
        "gcc -fuse-ld=gold -g -x c++, shared by busy and idle",
        "clang -fuse-ld=gold -g -fno-asynchronous-unwind-tables -fno-exceptions -x c++, shared by busy(long) and idle(long)",
        "gcc -fuse-ld=gold -g -gsplit-dwarf, shared by idle and others",
        "gcc -fuse-ld=lld -g -Xlinker -x, shared by several functions"
    })
    void twinThatLostItsSymbolIsFoundByDwarf(String compiler, String name) throws Exception {
        shop.run(compiler + FOLDED + "-DLINKAGE=static twins.c -o built");

        assertThat(Lookups.of(shop.file("built"), shop.codeAddresses("built", 50_000))
                        .functions())
                .filteredOn(function -> function.matches(".*(shared|idle|busy).*"))
                .containsExactly(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"strip", "llvm-strip"})
    void exportedTwinsAreSharedInAStrippedLibrary(String strip) throws Exception {
        shop.run("clang -fuse-ld=lld" + FOLDED + "-DLINKAGE= twins.c -o built && " + strip + " built -o stripped");

        assertThat(chainsOf("busy", "built", "stripped")).containsExactly("shared by busy and idle:0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-g", "-g -flto", "-g0"})
    void twinsThatGccFoldedAreShared(String flags) throws Exception {
        write(
                "twins.c",
                Files.readString(shop.file("twins.c"))
                        .replace("sum += n", "sum += n * sum")
                        .replace("noinline", "noinline, noclone"));
        shop.run("gcc -O2 -DLINKAGE=static " + flags + " twins.c -o built");

        assertThat(chainsOf("busy")).containsExactly("shared by busy and idle:0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"clang++ -fuse-ld=lld", "g++ -fuse-ld=lld"})
    void instancesOfATemplateKeepItsLinesAndLoseWhatEachInlined(String compiler) throws Exception {
        write("turn.cc", """
                volatile long sum;
                template <int N> struct Step { static void take(long n) { sum += n; } };
                template <int N> void turn(long n) { while (n--) [[likely]] Step<N>::take(n); }
                template void turn<1>(long); template void turn<2>(long); template void turn<3>(long);
                template void turn<4>(long); template void turn<5>(long);
                """);
        shop.run(compiler + FOLDED + "-g -std=c++20 -fno-semantic-interposition turn.cc -o built");

        String name = "shared by void turn<1>(long), void turn<2>(long), void turn<3>(long) and 2 more";
        assertThat(chainsOf("void turn<1>")).contains(name + ":3").isSubsetOf(name + ":3", name + ":0");
    }

    @ParameterizedTest
    @CsvSource({"lld, c, helper", "lld, c++, helper(int)", "gold, c, helper"})
    void localFunctionsOfOneNameAreSharedUnlessTheyAreOfOneHeader(String linker, String language, String name)
            throws Exception {
        String helper = "static __attribute__((used)) int helper(int n) { return n * 3; }\n";
        write("helper.h", helper);
        String build = "gcc -fuse-ld=" + linker + FOLDED + "-g -x " + language + " a.c b.c -o built";

        for (String file : List.of("a.c", "b.c")) write(file, helper);
        shop.run(build);
        assertThat(chainsOf("helper")).containsExactly("shared by several functions named " + name + ":0");

        for (String file : List.of("a.c", "b.c")) write(file, "#include \"helper.h\"\n");
        shop.run(build);
        assertThat(chainsOf("helper")).containsExactly(name + ":1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-g", "-C debuginfo=0"})
    void twinsThatRustMergedAreShared(String debug) throws Exception {
        write("twins.rs", """
                use std::hint::black_box;
                #[inline(never)] fn idle(n: u64) { for i in 0..n { black_box(i); } }
                #[inline(never)] fn busy(n: u64) { for i in 0..n { black_box(i); } }
                #[inline(never)] fn any<T>(value: T) { black_box(value); black_box(7); }
                #[no_mangle] pub extern "C" fn first(n: u64) { idle(n); busy(n); any(n); any(n as i64); }
                struct Held<T>(T);
                impl Held<u64> { #[inline(never)] fn show(self) { black_box(9); black_box(self); } }
                impl Held<i64> { #[inline(never)] fn show(self) { black_box(9); black_box(self); } }
                #[no_mangle] pub extern "C" fn second(n: u64) { Held(n).show(); Held(n as i64).show(); }
                #[no_mangle] pub extern "C" fn left(n: u64) -> u64 { n * 12345 }
                #[no_mangle] pub extern "C" fn right(n: u64) -> u64 { n * 12345 }
                """);
        shop.run(
                "rustc -O --crate-type=cdylib -C symbol-mangling-version=v0 -C llvm-args=-mergefunc-preserve-debug-info "
                        + debug + " twins.rs -o built");

        assertThat(chainsOf("twins.*busy")).containsExactly("shared by twins::busy and twins::idle:0");
        assertThat(chainsOf(".*Held.*show"))
                .containsExactly("shared by <twins::Held<i64>>::show and <twins::Held<u64>>::show:0");
        assertThat(chainsOf("right$")).containsExactly("shared by left and right:0");
        assertThat(chainsOf("twins.*any"))
                .containsExactly("shared by twins::any::<i64> and twins::any::<u64>:" + (debug.equals("-g") ? 4 : 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"g++ -g", "g++ -g0", "clang++ -g -fuse-ld=lld", "clang++ -g0 -fuse-ld=lld"})
    void constructorsAndWrittenAliasesStayOneFunction(String compiler) throws Exception {
        write("aliases.cc", """
                struct Box { Box(int); int size; };
                Box::Box(int n) : size(n) {}
                extern "C" int weighed(int n) { return n * 3; }
                extern "C" int weakly(int) __attribute__((weak, alias("weighed")));
                extern "C" int kept(int n) { return n * 5; }
                extern "C" int __kept_inside(int) __attribute__((alias("kept")));
                extern "C" int dated(int n) { return n * 7; }
                __asm__(".symver dated, older@V1");
                extern "C" void release(void *memory) noexcept { *(int *) memory = 9; }
                void operator delete(void *) noexcept __attribute__((alias("release")));
                """);
        write("versions", "V1 { global: *; };");
        shop.run(compiler
                + " -O1 -fPIC -shared -Wl,--version-script=versions aliases.cc -o built && strip built -o stripped");

        for (String binary : List.of("built", "stripped")) {
            for (String function : List.of("Box::Box", "weighed", "kept", "dated", "release"))
                assertThat(chainsOf(function, "built", binary))
                        .as(binary)
                        .noneMatch(chain -> chain.matches("shared by .*|:0"));
        }
        assertThat(chainsOf("Box::Box")).containsExactly("Box::Box(int):" + (compiler.contains("-g0") ? 0 : 2));
    }

    @Test
    void dwarfTellsAPlainAliasAndABasesDestructorFromATwin() throws Exception {
        write("aliases.cc", """
                volatile int sum;
                struct Base { ~Base(); }; struct Derived : Base { ~Derived(); };
                __attribute__((noinline)) Base::~Base() { sum = 4; }
                Derived::~Derived() {}
                extern "C" int one(int n) { return n * 3; }
                extern "C" int other(int) __attribute__((alias("one")));
                """);
        shop.run("clang++ -g -fuse-ld=lld" + FOLDED + "aliases.cc -o built");

        assertThat(chainsOf("Derived::~Derived")).containsExactly("Base::~Base():3");
        assertThat(chainsOf("other")).containsExactly("one:5");
    }

    @Test
    void noAliasOfLibcIsTakenForATwin() throws Exception {
        Path libc = Path.of("/usr/lib/x86_64-linux-gnu/libc.so.6");
        assumeTrue(Files.exists(libc), libc + " is not installed");
        shop.run("objcopy -R .note.gnu.build-id -R .gnu_debuglink " + libc
                + " exports && gcc -O2 -static -fuse-ld=lld hot.c -o linked");

        for (Path binary : List.of(libc, shop.file("exports"), shop.file("linked"))) {
            List<Long> starts = shop.run("nm " + (binary.endsWith("linked") ? "" : "-D ") + binary
                            + " | awk '$2 ~ /^[tTW]$/ { print $1 }'")
                    .lines()
                    .map(address -> Long.parseLong(address, 16))
                    .toList();
            assertThat(Lookups.of(binary, starts).functions())
                    .hasSizeGreaterThan(500)
                    .noneMatch(name -> name.startsWith("shared by "));
        }
    }
}
