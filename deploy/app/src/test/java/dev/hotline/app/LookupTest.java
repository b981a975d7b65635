package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
