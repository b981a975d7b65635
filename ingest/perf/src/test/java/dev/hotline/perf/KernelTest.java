package dev.hotline.perf;

import static dev.hotline.perf.PerfDataWriter.KERNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KernelTest {
    private static final long TEXT = 0xffffffff9a000000L;
    private static final long MODULE = 0xffffffffc0100000L;
    private static final String BUILD_ID = "12".repeat(20);

    @TempDir
    Path folder;

    private static String kallsyms(long text) {
        return "%016x T _text\n%016x T startup\n%016x t inner\n%016x D data_in_text\n%016x T _etext\n%016x t ext4_read\t[ext4]\n"
                .formatted(text, text, text + 0x100, text + 0x180, text + 0x200, MODULE);
    }

    private Result analyze() throws IOException {
        new PerfDataWriter()
                .buildId(BUILD_ID, "[kernel.kallsyms]")
                // As in old files, the range covers user space too.
                .mapKernel(0, -1, TEXT)
                .mapKernel(MODULE, 0x4000, 0, "/lib/modules/6.1/kernel/fs/ext4.ko.xz")
                .chain(1, 7, 1, TEXT + 0x100, KERNEL, TEXT + 0x100, TEXT + 0x100)
                .chain(2, 7, 1, TEXT + 0x1ff, KERNEL, TEXT + 0x1ff, MODULE + 9)
                .chain(3, 7, 1, TEXT + 0x200, KERNEL, TEXT + 0x200)
                .writeTo(folder);
        return Result.withSymbols(folder);
    }

    private static void assertUnresolved(Result result) {
        assertThat(result.summary().unresolved()).containsOnlyKeys(Reason.NO_SYMBOLS);
        assertThat(result.summary().allUnresolved().samples()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void kallsymsOfTheRecordedBootNamesTheKernelAndItsModules(String lineEnd) throws IOException {
        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT).replace("\n", lineEnd));
        Result result = analyze();
        assertThat(result.stacks()).containsOnlyKeys("inner < startup", "inner < ext4_read", "[kernel.kallsyms]+200");
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void cachedTableGivesWayToAListingThatHasChanged() throws IOException {
        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT));
        assertThat(analyze().stacks()).isEqualTo(analyze().stacks()).containsKey("inner < startup");

        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT).replace("inner", "renamed"));

        assertThat(analyze().stacks()).containsKey("renamed < startup");
    }

    @Test
    void theAnalysingHostsKernelIsNeverTakenForAnothers() throws IOException {
        long ownText = Files.readAllLines(Path.of("/proc/kallsyms")).stream()
                .filter(line -> line.endsWith(" _text") || line.endsWith(" _stext"))
                .map(line -> Long.parseUnsignedLong(line.substring(0, 16), 16) | Long.MIN_VALUE)
                .findFirst()
                .orElseThrow();
        new PerfDataWriter()
                .mapKernel(ownText, 1 << 24, ownText)
                .chain(1, 7, 1, ownText + 0x2000, KERNEL, ownText + 0x2000)
                .writeTo(folder);
        assertThat(Result.withSymbols(folder).stacks()).containsOnlyKeys("[kernel.kallsyms]+2000");
    }

    @Test
    void kallsymsOfAnotherBootIsRefused() throws IOException {
        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT - 0x200000));
        Result result = analyze();
        assertUnresolved(result);
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("kallsyms: it is of another boot", "ffffffff99e00000", "ffffffff9a000000");
    }

    @Test
    void perfsCopyFromAnotherBootOfTheSameBuildNamesTheKernelAndNoModule() throws IOException {
        Path kept = Files.createDirectories(folder.resolve(".debug/.build-id/12/" + BUILD_ID.substring(2)));
        Files.writeString(kept.resolve("kallsyms"), kallsyms(TEXT - 0x200000));
        assertThat(analyze().stacks())
                .containsKeys("inner < startup", "inner < /lib/modules/6.1/kernel/fs/ext4.ko.xz+8");
    }

    @Test
    void addressesThatAreAllZeroAreNoSymbols() throws IOException {
        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT).replaceAll("(?m)^\\w+", "0000000000000000"));
        Result result = analyze();
        assertUnresolved(result);
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("all its addresses are 0", "kernel.kptr_restrict=0");
    }

    @Test
    void cutFileDoesNotGiveItsLastSymbolTheRest() throws IOException {
        Files.writeString(folder.resolve("kallsyms"), "%x T _text\n%x T startup\nffffffff9a0".formatted(TEXT, TEXT));
        Result result = analyze();
        assertUnresolved(result);
        assertThat(result.warnings())
                .anyMatch(warning -> warning.contains("kallsyms, line 3: expected ADDRESS TYPE NAME"));
    }

    @Test
    void textThatWasMovedToHugePagesIsUnresolvedWithThatReason() throws IOException {
        new PerfDataWriter()
                .map(1, 7, 0x401000, 0x800000, 0x1000, "/gone/server")
                .map(2, 7, 0x600000, 0x400000, 0, "//anon")
                .sample(3, 7, 0x600010)
                .writeTo(folder);
        Result result = Result.withSymbols(folder);
        assertThat(result.stacks()).containsOnlyKeys("?");
        assertThat(result.warnings())
                .anyMatch(warning -> warning.startsWith("/gone/server: its code was moved to huge pages"));
    }

    @ParameterizedTest
    @CsvSource({"512, inner", "768, [kernel.kallsyms]+100"})
    void kernelsThatStartAtOneAddressAreToldApartByTheirEnds(long sizeBytes, String frame) throws IOException {
        Files.writeString(folder.resolve("kallsyms"), kallsyms(TEXT));
        new PerfDataWriter()
                .mapKernel(TEXT, sizeBytes, TEXT)
                .chain(1, 7, 1, TEXT + 0x100, KERNEL, TEXT + 0x100)
                .writeTo(folder);
        assertThat(Result.withSymbols(folder).stacks()).containsOnlyKeys(frame);
    }

    @Test
    void mappingThatStartsAtStextIsNotShifted() throws IOException {
        Path kept = Files.createDirectories(folder.resolve(".debug/.build-id/12/" + BUILD_ID.substring(2)));
        Files.writeString(
                kept.resolve("kallsyms"),
                kallsyms(TEXT - 0x200000) + "%x T _stext\n".formatted(TEXT - 0x200000 + 0x80));
        new PerfDataWriter()
                .buildId(BUILD_ID, "[kernel.kallsyms]")
                .mapKernel(TEXT + 0x80, 0x180, TEXT + 0x80, "[kernel.kallsyms]_stext")
                .chain(1, 7, 1, TEXT + 0x100, KERNEL, TEXT + 0x100)
                .writeTo(folder);
        assertThat(Result.withSymbols(folder).stacks()).containsOnlyKeys("inner");
    }
}
