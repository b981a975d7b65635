package dev.hotline.binaries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.binaries.symbols.Converter;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.files.CaptureException;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.store.symbols.AddressLookup;
import dev.hotline.testkit.Chains;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What compilers and linkers do to debug information, each on a small program whose right answer is known. */
@Live
class DwarfTest {
    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    private Chains everyByteOf(String binary, Path... symbolFolders) throws Exception {
        return Lookups.of(shop.file(binary), shop.codeAddresses(binary, 50_000), symbolFolders);
    }

    private List<String> chainsOf(Chains chains) {
        return chains.byAddress().values().stream()
                .map(chain -> chain.stream()
                        .map(frame -> frame.function() + " " + frame.file().replace(shop.folder() + "/", "") + ":"
                                + frame.line())
                        .collect(Collectors.joining(" < ")))
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -gdwarf-2",
                "gcc -gdwarf-3",
                "gcc -gdwarf-4",
                "gcc -gdwarf-5",
                "gcc -gdwarf-5 -gdwarf64",
                "clang -gdwarf-2",
                "clang -gdwarf-4",
                "clang -gdwarf-5",
                "clang -gdwarf-5 -gdwarf64",
                "clang -gline-tables-only",
                "gcc -g -gz=zlib",
                "gcc -g -gz=zlib-gnu",
                "gcc -g -Wl,--compress-debug-sections=zstd",
                "gcc -g -fuse-ld=gold",
                "aarch64-linux-gnu-gcc -g"
            })
    void eachOuterFrameStandsAtItsCall(String compiler) throws Exception {
        shop.run(compiler + " -O2 hot.c -o hot");
        Chains chains = everyByteOf("hot");
        assertThat(chainsOf(chains)).contains("mix hot.c:5 < stir hot.c:10 < hidden hot.c:14");
        assertThat(chains.warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -gdwarf-4",
                "gcc -gdwarf-5",
                "gcc -gdwarf-4 -fuse-ld=gold",
                "clang -gdwarf-4 -fuse-ld=lld",
                "clang -gdwarf-5 -fuse-ld=lld",
                "clang -gdwarf-5"
            })
    void droppedCodeShadowsNoRealCode(String compiler) throws Exception {
        Files.writeString(
                shop.file("dropped.c"),
                "volatile int sink;\nstatic inline void put(int n) { sink = n; }\nvoid unused(void) {\n"
                        + "put(sink + 1);\n".repeat(1500)
                        + "}\n__attribute__((constructor)) void kept(void) { sink = 1; }\n");
        shop.run(compiler + " -O2 -fPIE -pie -ffunction-sections -Wl,--gc-sections dropped.c hot.c -o hot");
        List<String> chains = chainsOf(everyByteOf("hot"));
        assertThat(chains).contains("mix hot.c:5 < stir hot.c:10 < hidden hot.c:14");
        assertThat(chains)
                .filteredOn(chain -> chain.matches(".*(dropped.c|unused|put).*"))
                .containsExactly("kept dropped.c:1505");
    }

    @Test
    void gapHasNoLineAndASequenceMayStartWhereAnotherEnds() throws Exception {
        for (String name : List.of("first", "second", "bare", "last"))
            Files.writeString(shop.file(name + ".c"), "int " + name + "(int n) { return n + 1; }\n");
        shop.run("gcc -Os -c bare.c && gcc -Os -g -shared -nostdlib first.c second.c bare.o last.c -o lib");
        assertThat(chainsOf(everyByteOf("lib")))
                .containsExactlyInAnyOrder("first first.c:1", "second second.c:1", "bare :0", "last last.c:1");
    }

    @Test
    void lineZeroIsUnknownAndNotTheLineBefore() throws Exception {
        shop.run("clang++ -O2 -g -shared -fPIC shapes.cpp -o lib");
        List<Long> addresses = shop.run(
                        "llvm-dwarfdump --debug-line lib | awk '/^0x/ { row[$1] = $2 } END { for (at in row) if (row[at] == 0) print at }'")
                .lines()
                .map(Long::decode)
                .toList();
        assertThat(addresses).hasSizeGreaterThan(10);
        assertThat(Lookups.of(shop.file("lib"), addresses).countWithLines()).isZero();
    }

    @Test
    void firstUnitWinsWhereSeveralDescribeOneFunction() throws Exception {
        for (String name : List.of("first", "second")) {
            Files.writeString(
                    shop.file(name + ".cpp"),
                    "inline int twice(int n) { return 2 * n; }\nint " + name + "() { return twice(1); }\n");
        }
        shop.run("g++ -g -shared -fPIC first.cpp second.cpp -o lib");
        long address = shop.addressOf("_Z5twicei", "lib");
        assertThat(shop.run("llvm-dwarfdump --debug-info lib | grep -c 'DW_AT_low_pc.*0x%016x'".formatted(address)))
                .startsWith("2");
        assertThat(chainsOf(Lookups.of(shop.file("lib"), List.of(address)))).containsExactly("twice(int) first.cpp:1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-4", "clang -gdwarf-5"})
    void splitDwarfGivesLinesAndAWarning(String compiler) throws Exception {
        shop.run(compiler + " -O2 -gsplit-dwarf -c hot.c && gcc hot.o -o hot");
        Chains chains = everyByteOf("hot");
        assertThat(chainsOf(chains)).contains("hidden hot.c:5");
        assertThat(chains.warnings()).contains("hot: its DWARF is split", "inline chains are missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"dwz", "dwz -5"})
    void sharedFileOfDwzIsFoundOrMissed(String dwz) throws Exception {
        shop.run("g++ -O2 -g -shared -fPIC shapes.cpp -o whole && cp whole one && cp whole two && " + dwz
                + " -m common -M common one two");
        Chains whole = everyByteOf("whole");
        assertThat(everyByteOf("one")).isEqualTo(whole);

        shop.run("mkdir -p debug/.dwz && mv common debug/.dwz/renamed");
        Chains without = everyByteOf("one");
        assertThat(without.warnings()).contains("they are in common", "--symbols");
        assertThat(without.countWithLines()).isEqualTo(whole.countWithLines());
        assertThat(everyByteOf("one", shop.file("debug"))).isEqualTo(whole);
    }

    @Test
    void strippedFileNamesOnlyWhatItsSymbolsCover() throws Exception {
        Files.writeString(shop.file("marks.s"), """
                .section .early, "ax"
                .globl sizeless, absolute
                .type sizeless, @function
                sizeless: ret
                .type absolute, @function
                .set absolute, 0x1000
                .section .late, "ax"
                local: ret
                .section .note.GNU-stack
                """);
        shop.run("gcc -O2 -g -fno-toplevel-reorder -shared -fPIC hot.c marks.s -o twin && strip twin -o hot");
        List<Long> addresses = new ArrayList<>();
        for (String name : List.of("exported", "sizeless", "hidden", "local"))
            addresses.add(shop.addressOf(name, "twin"));
        Chains chains = everyByteOf("hot");
        assertThat(addresses)
                .map(address -> chains.at(address).getFirst().function())
                .containsExactly("exported", "sizeless", "", "");
        assertThat(chains.functions()).contains("strtol@plt").doesNotContain("absolute");
        assertThat(Lookups.qualityOf(Lookups.usualSettings(), shop.file("hot"))).contains("only exported names");
    }

    @Test
    void miniDebugInfoAddsTheNamesThatAreNotExported() throws Exception {
        shop.run("""
                gcc -O2 -g -shared -fPIC hot.c -o twin && strip twin -o hot
                objcopy --only-keep-debug twin mini && objcopy -S --keep-symbol=hidden mini && xz mini
                objcopy --add-section .gnu_debugdata=mini.xz hot""");
        assertThat(everyByteOf("hot").functions()).contains("hidden", "exported");
    }

    @Test
    void unitThatCannotBeReadCostsOnlyItself() throws Exception {
        Files.writeString(shop.file("other.c"), "int other(int n) { return n + 1; }\n");
        shop.run("gcc -O2 -g other.c hot.c -o whole && objcopy --dump-section .debug_info=info whole");
        // Its length, its version, and its first entry.
        for (int at : List.of(1, 4, 12)) {
            byte[] info = Files.readAllBytes(shop.file("info"));
            info[at] = 0x7F;
            Files.write(shop.file("damaged"), info);
            shop.run("objcopy --update-section .debug_info=damaged whole hot");
            Chains chains = everyByteOf("hot");
            assertThat(chainsOf(chains)).contains("other :0", "mix hot.c:5 < stir hot.c:10 < hidden hot.c:14");
            assertThat(chains.warnings())
                    .contains("hot, .debug_info offset 0: the unit is skipped", "Units skipped: 1; read: 1.");
        }
    }

    @Test
    void cutFileGivesWhatARunningProgramHas() throws Exception {
        shop.run("gcc -O2 -g -shared -fPIC hot.c -o whole && head -c -3000 whole > cut");

        Chains chains = Lookups.of(shop.file("cut"), List.of(shop.addressOf("exported", "whole")));
        assertThat(chains.functions()).containsExactly("exported");
        assertThat(chains.warnings()).contains("cut, byte ", "the file is cut short");

        shop.run("go build -o go-whole main.go && head -c -100000 go-whole > go-cut");
        assertThat(chainsOf(Lookups.of(shop.file("go-cut"), List.of(shop.addressOf("main.work", "go-whole")))))
                .containsExactly("main.work main.go:21");
    }

    @ParameterizedTest
    @CsvSource({
        "gcc -O2 -gdwarf-4 hot.c -o hot, 1500",
        "clang -O2 -gdwarf-5 hot.c -o hot, 1500",
        "go build -ldflags=-s -o hot main.go, 25"
    })
    void noDamageEndsInAnythingButAnAnswerOrAClearError(String build, int rounds) throws Exception {
        shop.run(build);
        byte[] whole = Files.readAllBytes(shop.file("hot"));
        SymbolFinder finder = new SymbolFinder(
                SymbolSettings.of(List.of(), null, Map.of("HOME", shop.folder().toString())), null, _ -> {}, _ -> {});
        int answered = 0;
        for (int seed = 0; seed < rounds; seed++) {
            Random random = new Random(seed);
            byte[] bytes = Arrays.copyOf(whole, seed % 10 == 0 ? 1 + random.nextInt(whole.length) : whole.length);
            for (int i = random.nextInt(1 + bytes.length / 400); i >= 0; i--) {
                bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
            }
            Path file = Files.write(shop.file("seed-" + seed), bytes);
            try {
                new AddressLookup(Converter.convert(finder.find(file), _ -> {})).chainAt(0);
                answered++;
            } catch (CaptureException e) {
                assertThat(e).hasMessageStartingWith(file + ": ");
            } catch (RuntimeException | BadRecordException e) {
                throw new AssertionError("seed " + seed, e);
            }
            Files.delete(file);
        }
        assertThat(answered).isGreaterThan(rounds / 2);
    }
}
