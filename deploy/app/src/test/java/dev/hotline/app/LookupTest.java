package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Chains;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Live
class LookupTest {
    private static Workshop shop;
    private static String address;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        shop = Workshop.in(folder);
        Files.writeString(shop.file("odd.c"), "#line 7 \"/src/=a\\tb.c\"\nint main(void) { return 0; }\n");
        shop.run("gcc -g odd.c -o odd && gcc -c odd.c");
        address = "0x" + Long.toHexString(shop.addressOf("main", "odd"));
    }

    @Test
    void eachFormatShowsAHitAndAMiss() {
        assertThat(Run.of("lookup", shop.file("odd"), address, "0").out())
                .isEqualTo(address + "  main at /src/=a\\tb.c:7:16\n0x0  (unknown)\n");
        assertThat(Run.of("lookup", shop.file("odd"), address, "ffffffffffffffff", "--format", "tsv")
                        .out()
                        .lines())
                .containsExactly(
                        "address\tdepth\tfile\tline\tcolumn\tfunction",
                        address + "\t0\t/src/=a\\tb.c\t7\t16\tmain",
                        "0xffffffffffffffff\t0\t\t\t\t");
        assertThat(Run.of("lookup", shop.file("odd"), "0", "--format", "json").out())
                .isEqualTo(
                        "{\"address\":\"0x0\",\"depth\":0,\"file\":null,\"line\":null,\"column\":null,\"function\":null}\n");
    }

    @Test
    void inputMayBeSpeltAnyWayAndABadWordCostsOnlyItself() {
        String input = "\uFEFF%s\r\n\r\n  %s \r\nmain\n000%s"
                .formatted(address, address.toUpperCase(Locale.ROOT), address.substring(2));
        Run run = Run.fed(input, Map.of(), "lookup", shop.file("odd"));
        assertThat(run.out().lines()).hasSize(3).allMatch(line -> line.startsWith(address + "  main"));
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .contains("standard input, line 4: 'main' is not an address");
        assertThat(run.status()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"missing, no such file", "odd.c, not an ELF file", "odd.o, an object file", "., not a regular file"})
    void wrongFileIsNamedWithTheCause(String name, String cause) {
        Run run = Run.of("lookup", shop.file(name), "0");
        assertThat(run).extracting(Run::status, Run::out).containsExactly(1, "");
        assertThat(run.err()).contains(shop.file(name).toString(), cause);
    }

    @Test
    void fileTooLargeForTheHeapIsNamed() throws Exception {
        shop.run("head -c 100M /dev/zero > zeros && objcopy --update-section .debug_str=zeros odd large");
        assertThat(Child.hotlineWithHeap("64m", shop.folder(), "lookup", "large", "0")
                        .finish()
                        .err())
                .contains("large: its symbols do not fit in the heap");
    }

    @Test
    void rowsOfEveryAddressAreTheChainsOfLlvmSymbolizerWithUnknownLeftEmpty() throws Exception {
        shop.run("clang -O2 -g hot.c -o whole");
        List<Long> addresses = shop.codeAddresses("whole", 50_000);
        Chains oracle = Chains.llvm(shop, "whole", addresses);
        List<List<String>> expected = new ArrayList<>();
        for (long at : addresses) {
            for (int depth = 0; depth < oracle.at(at).size(); depth++)
                expected.add(List.of(
                        "0x" + Long.toHexString(at),
                        "" + depth,
                        oracle.placesAt(at).get(depth)));
        }

        List<Map<String, String>> rows = Run.fed(
                        Chains.hexLines(addresses), Map.of(), "lookup", shop.file("whole"), "--format", "tsv")
                .rows();

        assertThat(oracle.countInlined()).isPositive();
        assertThat(rows)
                .noneMatch(
                        row -> row.get("line").equals("0") || row.get("column").equals("0"));
        assertThat(rows)
                .map(row -> List.of(row.get("address"), row.get("depth"), placeOf(row)))
                .isEqualTo(expected);
    }

    private static String placeOf(Map<String, String> row) {
        int line = Integer.parseInt("0" + row.get("line"));
        return new Chains.Frame("", row.get("file"), line, Integer.parseInt("0" + row.get("column"))).place();
    }

    @ParameterizedTest
    @CsvSource({"-shared -fPIC, it has only exported names", "-pie, it has no symbols"})
    void strippedFileSaysWhatItLacksAndHowToGiveIt(String flags, String lack, @TempDir Path folder) throws Exception {
        Workshop own = Workshop.in(folder);
        own.run("gcc -O2 -g " + flags + " hot.c -o twin && strip twin -o hot");

        assertThat(Run.of("lookup", own.file("hot"), "0").succeeded().err()).contains(lack, "--symbols");
    }

    @Test
    void flagsAndVariablesLeadToADebugFileAndToTheCache(@TempDir Path folder) throws Exception {
        Workshop own = Workshop.in(folder);
        own.run("""
                gcc -O2 -g hot.c -o twin && strip twin -o hot
                install -D twin "kept/buildid/$(readelf -n twin | awk '/Build ID/ { print $3 }')/debuginfo"
                """);
        String at = Long.toHexString(own.addressOf("exported", "twin"));
        Path hot = own.file("hot");
        Path kept = own.file("kept");

        Run uncached = Run.of("lookup", hot, at, "--symbols", kept, "--cache", own.file("hot.c"));
        Run byVariable = Run.with(Map.of("HOTLINE_SYMBOLS", kept.toString()), "lookup", hot, at);
        Run byServer = Run.with(
                Map.of("DEBUGINFOD_URLS", kept.toUri().toString(), "HOME", folder.toString()), "lookup", hot, at);

        assertThat(List.of(uncached, byVariable, byServer))
                .allMatch(run -> run.out().contains("hot.c:17"));
        assertThat(uncached.err()).contains("tables cannot be kept there", "--cache");
    }
}
