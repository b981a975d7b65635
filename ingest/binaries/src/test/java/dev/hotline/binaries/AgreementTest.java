package dev.hotline.binaries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Chains;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole inline chains, at 100,000 random addresses of each binary, against llvm-symbolizer. */
@Live
class AgreementTest {
    private static final int ADDRESS_COUNT = 100_000;
    private static final int MAX_DIFFERENCES = ADDRESS_COUNT / 10_000;
    private static final int MAX_SHARED = ADDRESS_COUNT / 50;

    private record Range(long start, long sizeBytes) {
        boolean holds(long address) {
            return address >= start && address < start + sizeBytes;
        }
    }

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    private Chains assertAgrees(String label, Path binary) throws Exception {
        return assertAgrees(label, binary, binary, (_, _) -> false);
    }

    private Chains assertAgrees(
            String label, Path binary, Path twin, BiPredicate<List<Chains.Frame>, List<Chains.Frame>> isExplained)
            throws Exception {
        List<Long> addresses = shop.codeAddresses(twin, ADDRESS_COUNT);
        Chains ours = Lookups.of(binary, addresses);
        Chains oracle = Chains.llvm(shop, twin, addresses);
        List<Long> differing = addresses.stream()
                .filter(address -> !ours.placesAt(address).equals(oracle.placesAt(address)))
                .toList();
        List<Range> folded = rangesWithSeveralSymbols(twin);
        Map<Boolean, List<Long>> bySharing = differing.stream()
                .collect(Collectors.partitioningBy(address -> isShared(ours.at(address), oracle.at(address))
                        && folded.stream().anyMatch(range -> range.holds(address))));
        assertThat(bySharing.get(true)).hasSizeLessThan(MAX_SHARED);
        List<Long> rest = bySharing.get(false).stream()
                .filter(address -> !isExplained.test(ours.at(address), oracle.at(address)))
                .toList();
        List<String> differences = ours.differencesFrom(oracle, rest);
        System.out.printf(
                "%s: %d of %d differ, %d of them in shared code and %d for no known reason%n",
                label, differing.size(), ADDRESS_COUNT, bySharing.get(true).size(), differences.size());
        assertThat(differences.size())
                .as(() -> String.join("\n", differences.subList(0, MAX_DIFFERENCES)))
                .isLessThanOrEqualTo(MAX_DIFFERENCES);
        assertThat(ours.warnings()).isEmpty();
        assertThat(ours.countInlined()).isGreaterThan(ours.byAddress().size() / 10);
        return ours;
    }

    /** The oracle gives one twin's chain. Shared code has the outermost place of that chain, or none. */
    private static boolean isShared(List<Chains.Frame> ours, List<Chains.Frame> oracle) {
        Chains.Frame frame = ours.getFirst();
        return ours.size() == 1
                && frame.function().startsWith("shared by ")
                && (frame.line() == 0 || frame.place().equals(oracle.getLast().place()));
    }

    private Path debugFileOf(Path binary) throws Exception {
        String id = shop.run("readelf -n " + binary + " | awk '/^ *Build ID/ { print $3 }'")
                .strip();
        return id.length() < 2
                ? binary
                : Path.of("/usr/lib/debug/.build-id", id.substring(0, 2), id.substring(2) + ".debug");
    }

    private List<Range> rangesWithSeveralSymbols(Path binary) throws Exception {
        Path debug = debugFileOf(binary);
        return shop.run("llvm-nm -S --defined-only " + (Files.exists(debug) ? debug : binary)
                        + " | cut -d ' ' -f 1,2 | sort | uniq -d")
                .lines()
                .map(line -> line.split(" "))
                .map(cells -> new Range(Long.parseUnsignedLong(cells[0], 16), Long.parseLong(cells[1], 16)))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/bin/python3.11"})
    void debianBinaryWithItsDebugPackage(Path binary) throws Exception {
        assumeTrue(Files.exists(binary), binary + " is not installed");
        assumeTrue(Files.exists(debugFileOf(binary)), "the debug package of " + binary + " is not installed");
        assertAgrees(binary.toString(), binary);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g++ -O2 -gdwarf-4",
                "g++ -O3 -gdwarf-5 -no-pie -flto",
                "clang++ -O2 -gdwarf-4",
                "clang++ -O2 -gdwarf-5 -fuse-ld=lld -ffunction-sections -Wl,--gc-sections",
                "aarch64-linux-gnu-g++ -O2 -gdwarf-5"
            })
    void optimisedCxx(String compiler) throws Exception {
        shop.run(compiler + " shapes.cpp parse.cpp -o shapes");
        assertThat(assertAgrees(compiler, shop.file("shapes")).functions())
                .contains("main")
                .anyMatch(name ->
                        name.startsWith("double geo::median<double>(std::vector<double, std::allocator<double> >)"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rustc -O -g", "rustc -O -g -C symbol-mangling-version=v0 -C dwarf-version=5"})
    void optimisedRust(String compiler) throws Exception {
        shop.run(compiler + " words.rs");
        assertThat(assertAgrees(compiler, shop.file("words")).functions())
                .contains("words::main", "<str as words::Score>::score");
    }

    @Test
    void goWithDwarf() throws Exception {
        shop.run("go build -o hot main.go");
        assertThat(assertAgrees("go", shop.file("hot")).functions()).contains("main.stir");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "go build",
                "go build -buildmode=pie",
                "GOARCH=arm64 go build",
                "CGO_ENABLED=1 CC=gcc go build -ldflags=-linkmode=external",
                "CGO_ENABLED=1 CC=clang go build -buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld'"
            })
    void strippedGoHasTheLinesOfItsTwin(String build) throws Exception {
        shop.run(build + " -o twin main.go && llvm-objcopy --strip-all twin hot");
        assertThat(assertAgrees(
                                "stripped " + build,
                                shop.file("hot"),
                                shop.file("twin"),
                                AgreementTest::isNotInGosTable)
                        .functions())
                .contains("main.stir", "main.work");
    }

    private static boolean isNotInGosTable(List<Chains.Frame> stripped, List<Chains.Frame> twin) {
        if (twin.getLast().file().matches(".*\\.[cS]"))
            return stripped.getFirst().line() == 0;
        // In code that the compiler wrote, DWARF has no row for the first bytes, and Go's table no place for some
        // calls.
        return stripped.getLast().file().equals("<autogenerated>")
                && stripped.size() == twin.size()
                && IntStream.range(0, twin.size() - 1)
                        .allMatch(depth -> stripped.get(depth)
                                .place()
                                .equals(twin.get(depth).place()));
    }
}
