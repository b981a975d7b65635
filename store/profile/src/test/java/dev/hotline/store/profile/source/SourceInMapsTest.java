package dev.hotline.store.profile.source;

import static dev.hotline.store.profile.source.Folder.reason;
import static dev.hotline.store.profile.source.Folder.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SourceInMapsTest {
    private Folder home;
    private Folder shop;

    @BeforeEach
    void makeFolders(@TempDir Path folder) throws IOException {
        home = new Folder(folder.toRealPath());
        shop = home.within("shop");
    }

    private static String map(String root, String source, String text) {
        return """
                {"version": 3, "sourceRoot": "%s", "sources": [null, "%s", "bare.ts"],
                 "sourcesContent": [null, "%s"], "mappings": ""}""".formatted(root, source, text);
    }

    @ParameterizedTest
    @CsvSource({
        "'', ../src/a.ts, /srv/7/src/a.ts",
        "../src, a%20b.ts, /srv/7/src/a b.ts",
        "'', /build/a.ts, /build/a.ts",
        "src, file:///build/a.ts, /build/a.ts",
        "'', webpack://shop/./src/a.ts, webpack://shop/./src/a.ts",
        "webpack://shop, a.ts, webpack://shop/a.ts"
    })
    void mapSuppliesTheTextFromTheRootOrBeneathIt(String root, String source, String recorded) throws IOException {
        shop.write("dist/app.js.map", map(root, source, "a\\r\\nb"));

        assertThat(shop.roots().find(recorded, null))
                .isInstanceOfSatisfying(
                        SourceFile.Found.class,
                        found -> assertThat(found.origin()).endsWith("dist/app.js.map"));
        assertThat(text(shop.within("dist").roots().find(recorded, null))).isEqualTo("a|b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uFEFF%s", ")]}'\n%s", "{\"sections\": [{\"map\": %s}]}"})
    void mapIsReadInEachOfItsForms(String form) throws IOException {
        shop.write("app.js.map", form.replace("%s", map("", "a.ts", "text")));

        assertThat(text(shop.roots().find("/srv/a.ts", null))).isEqualTo("text");
    }

    @Test
    void sourceWithoutContentIsNotOpened() throws IOException {
        home.with("bare.ts");
        shop.write("app.js.map", map("..", "a.ts", "text"));

        assertThat(reason(shop.roots().find(home.path() + "/bare.ts", null))).startsWith("No source root has");
    }

    @Test
    void dependencysMapSpeaksOnlyForItsPackage() throws IOException {
        SourceRoots roots = shop.write("node_modules/a/dist/a.js.map", map("", "../src/index.ts", "theirs"))
                .write("node_modules/b/b.js.map", map("", "webpack:///./index.ts", "theirs"))
                .roots();

        assertThat(text(roots.find("/srv/node_modules/a/src/index.ts", null))).isEqualTo("theirs");
        assertThat(reason(roots.find("/srv/src/index.ts", null))).startsWith("No source root has");
        assertThat(reason(roots.find("webpack:///./index.ts", null))).contains("sourcesContent");
    }

    @Test
    void mapThatDisagreesWithItsFileGivesNoTextUntilItIsRebuilt() throws IOException {
        SourceRoots roots = shop.write("a.ts", "edited")
                .write("a.js.map", map("", "a.ts", "old"))
                .roots();
        assertThat(reason(roots.find("/srv/a.ts", null))).contains("which differ");

        shop.write("a.js.map", map("", "a.ts", "edited"));
        assertThat(text(roots.find("/srv/a.ts", null))).isEqualTo("edited");
    }

    @Test
    @Live
    void commitWinsOverAMapOfALaterBuild() throws Exception {
        String hash = shop.write("src/a.ts", "old").commit();
        Folder built = shop.within("dist")
                .write("a.js.map", map("", "../src/a.ts", "new"))
                .write("b.js.map", map("", "webpack:///./src/a.ts", "new"));

        for (String recorded : List.of("/srv/src/a.ts", "webpack:///./src/a.ts"))
            assertThat(text(shop.roots(built).find(recorded, hash))).isEqualTo("old");
    }

    @Test
    void brokenMapIsNamedAndSpoilsNoOtherFile() throws IOException {
        SourceRoots roots = shop.with("a.js")
                .write("a.js.map", "{\"sources\": [")
                .write("empty.map", "")
                .roots();

        assertThat(text(roots.find("/srv/a.js", null))).isEqualTo("a.js");
        assertThat(reason(roots.find("/srv/a.ts", null))).contains("a.js.map is malformed");
    }
}
