package dev.hotline.binaries.demangle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Live;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Live
class DemanglerAgreementTest {
    private static final double MIN_SHARE = 0.995;

    @Test
    void nodeReadsAsBothToolsReadIt(@TempDir Path directory) throws Exception {
        Toolchain tools = new Toolchain(directory);
        String node = Toolchain.find("node").toRealPath().toString();
        List<String> symbols = tools.symbols("_Z", node);
        if (symbols.isEmpty()) symbols = tools.symbols("_Z", "-D", node); // Distributions strip it.
        assertAgreement(tools, symbols);
    }

    @Test
    void standardLibraryReadsAsBothToolsReadIt(@TempDir Path directory) throws Exception {
        Toolchain tools = new Toolchain(directory);
        String library = tools.run("g++", "-print-file-name=libstdc++.so.6").getFirst();
        assumeTrue(Files.exists(Path.of(library)), "g++ has no shared libstdc++");
        assertAgreement(tools, tools.symbols("_Z", "-D", library));
    }

    private static void assertAgreement(Toolchain tools, List<String> symbols) throws Exception {
        assumeTrue(!symbols.isEmpty(), "the file has no C++ symbols");
        List<String> gnu = tools.filter(symbols, "c++filt");
        List<String> llvm = tools.filter(symbols, "llvm-cxxfilt");
        int agreed = 0;
        List<String> different = new ArrayList<>();
        for (int i = 0; i < symbols.size(); i++) {
            if (!gnu.get(i).equals(llvm.get(i))) continue;
            agreed++;
            if (!Demangler.demangle(symbols.get(i)).equals(gnu.get(i))) different.add(symbols.get(i));
        }
        assertThat(agreed).isPositive();
        assertThat(1 - (double) different.size() / agreed)
                .as(
                        "%d of %d differ, such as %s",
                        different.size(), agreed, different.subList(0, Math.min(10, different.size())))
                .isGreaterThanOrEqualTo(MIN_SHARE);
    }
}
