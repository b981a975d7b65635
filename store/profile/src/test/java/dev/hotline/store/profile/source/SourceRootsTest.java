package dev.hotline.store.profile.source;

import static dev.hotline.store.profile.source.Folder.reason;
import static dev.hotline.store.profile.source.Folder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SourceRootsTest {
    private Folder home;
    private Folder shop;

    @BeforeEach
    void makeFolders(@TempDir Path folder) throws IOException {
        home = new Folder(folder.toRealPath());
        shop = home.within("shop");
    }

    private SourceRoots project() throws IOException {
        return shop.with("index.js", "random.py", "lib/index.js", "src/größe 測定.js", "test/a.js")
                .with("node_modules/a/index.js", "services/cart/src/cart.js")
                .write("package.json", "{\"name\": \"@ann/shop\"}")
                .write("src/main/java/shop/util/List.java", "package shop.util;")
                .roots();
    }

    @ParameterizedTest
    @CsvSource({
        "/srv/7/index.js, index.js",
        "/srv/app/lib/index.js, lib/index.js",
        "/srv/app/test/../lib/./index.js, lib/index.js",
        "/srv/app/node_modules/a/index.js, node_modules/a/index.js",
        "file:///srv/app/src/gr%C3%B6%C3%9Fe 測定.js?v=2, src/größe 測定.js",
        "C:\\work\\lib\\index.js, lib/index.js",
        "./lib/index.js, lib/index.js",
        "webpack://@ann/shop/./lib/index.js, lib/index.js",
        "webpack:///./index.js, index.js",
        "shop/util/List.java, package shop.util;"
    })
    void recordedNameFindsItsFile(String recorded, String expected) throws IOException {
        assertThat(text(project().find(recorded, null))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/srv/app/node_modules/b/index.js",
                "/srv/app/node_modules/b/lib/index.js",
                "/srv/app/node_modules/b/node_modules/a/index.js",
                "/srv/app/dist/index.js",
                "/srv/app/test/index.js",
                "/usr/lib/python3.12/random.py",
                "/srv/app/src/cart.js",
                "webpack://other/./lib/index.js",
                "https://example.com/index.js",
                "node:lib/index.js",
                "java/util/List.java",
                "util/List.java",
                "List.java",
                "a.js",
                "../index.js",
                "",
                "/",
                "/a\0/b.js"
            })
    void anotherFileOfTheNameIsNotShown(String recorded) throws IOException {
        assertThat(reason(project().find(recorded, null))).contains("No source root has", "--source-root");
    }

    @Test
    void rootsOwnNameTellsTwoRootsApart() throws IOException {
        SourceRoots roots = shop.write("a.js", "shop").roots(home.within("cart").write("a.js", "cart"));

        assertThat(text(roots.find("/srv/cart/a.js", null))).isEqualTo("cart");
        assertThat(text(roots.find("/srv/node_modules/cart/a.js", null))).isEqualTo("cart");
        assertThat(reason(roots.find("/srv/7/a.js", null))).contains("shop/a.js or", "cart/a.js, which differ");
    }

    @Test
    void equalCopiesAreNotAmbiguous() throws IOException {
        SourceRoots roots = shop.with("a.js").roots(home.within("copy").with("a.js"));

        assertThat(text(roots.find("/srv/a.js", null))).isEqualTo("a.js");
    }

    @Test
    void folderNamedAsAContainersHomeIsAmbiguous() throws IOException {
        SourceRoots roots = shop.with("main.py", "app/main.py").roots();

        assertThat(reason(roots.find("/app/main.py", null))).contains("which differ");
        assertThat(text(roots.find("/app/app/main.py", null))).isEqualTo("app/main.py");
    }

    @Test
    void nothingOutsideTheRootOrInGitsFolderIsRead() throws IOException {
        home.with("outside.js");
        shop.with("a.js", ".git/config");
        Files.createSymbolicLink(shop.path().resolve("out.js"), Path.of("../outside.js"));
        Files.createSymbolicLink(shop.path().resolve("up"), home.path());
        Files.createSymbolicLink(shop.path().resolve("git.js"), Path.of(".git/config"));
        Files.createSymbolicLink(shop.path().resolve("in.js"), Path.of("a.js"));
        SourceRoots roots = shop.roots();

        for (String name : List.of("../outside.js", home.path() + "/outside.js", "up/outside.js", ".git/config"))
            assertThat(reason(roots.find(name, null))).startsWith("No source root has");
        for (String name : List.of("out.js", "git.js"))
            assertThat(reason(roots.find(name, null))).contains("leads out of its source root");
        assertThat(text(roots.find("in.js", null))).isEqualTo("a.js");
    }

    @Test
    void rootMustBeAFolderOutsideGits() throws IOException {
        shop.with("a.js");

        assertThatThrownBy(() -> new SourceRoots(List.of(shop.path().resolve("a.js"))))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("a.js: a source root must be a folder");
        assertThatThrownBy(() -> shop.within(".git").roots()).hasMessageContaining("cannot be in .git");
        assertThat(reason(new SourceRoots(List.of()).find("a.js", null))).contains("--source-root");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb", "\uFEFFa\n\r\nb", "a\u2028\u2029b"})
    void linesAreTheSameHoweverTheyWereSaved(String saved) throws IOException {
        assertThat(text(shop.write("a.js", saved).roots().find("a.js", null))).isEqualTo("a||b");
    }

    @Test
    void otherEncodingKeepsItsLinesOrIsRefused() throws IOException {
        Files.writeString(shop.path().resolve("a.c"), "é\nb", StandardCharsets.ISO_8859_1);
        Files.writeString(shop.path().resolve("b.c"), "a\nb", StandardCharsets.UTF_16LE);
        Files.writeString(shop.path().resolve("c.c"), "é\nb", StandardCharsets.UTF_16);

        assertThat(text(shop.roots().find("a.c", null))).isEqualTo("\uFFFD|b");
        assertThat(reason(shop.roots().find("b.c", null))).contains("not text in UTF-8");
        assertThat(text(shop.roots().find("c.c", null))).isEqualTo("é|b");
    }

    @Test
    void eachLimitIsNamedWhenItIsPassed() throws IOException {
        shop.write("fits.c", "1234\n678").write("big.c", "123456789").write("long.c", "\n\n\n");
        AtomicLong nanos = new AtomicLong();
        SourceRoots roots = new SourceRoots(List.of(shop.path()), new SourceLimits(6, 8, 2, 4, 1), nanos::get);

        assertThat(text(roots.find("fits.c", null))).isEqualTo("1234|678");
        assertThat(reason(roots.find("big.c", null))).contains("limit of 8 bytes");
        assertThat(reason(roots.find("long.c", null))).contains("limit of 2 lines");
        List<String> limits = List.of("a.map is over the limit of 4 bytes", "over 1 source maps", "over 6 files");
        for (int i = 0; i < limits.size(); i++) {
            shop.with((char) ('a' + i) + ".map");
            nanos.addAndGet(Trees.KEPT.toNanos());
            assertThat(reason(roots.find("a.ts", null))).contains(limits.get(i));
        }
    }
}
