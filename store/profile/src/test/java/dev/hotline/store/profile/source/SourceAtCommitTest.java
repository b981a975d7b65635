package dev.hotline.store.profile.source;

import static dev.hotline.store.profile.source.Folder.reason;
import static dev.hotline.store.profile.source.Folder.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Live
final class SourceAtCommitTest {
    private Folder home;
    private Folder shop;

    @BeforeEach
    void makeFolders(@TempDir Path folder) throws IOException {
        home = new Folder(folder.toRealPath());
        shop = home.within("shop");
    }

    @Test
    void hashOrTagGivesTheFileAsItWasToEveryThread() throws Exception {
        String hash = shop.write("src/größe 測定.js", "old\r\ntext").commit();
        shop.git("tag", "-a", "v1.0", "-m", "Release");
        shop.git("rm", "-r", "src");
        shop.with("other.js").commit();
        SourceRoots roots = shop.roots();
        List<String> versions = List.of(hash, hash.substring(0, 8), "v1.0");

        assertThat(IntStream.range(0, 12)
                        .parallel()
                        .mapToObj(i -> roots.find("/srv/src/größe 測定.js", versions.get(i % 3))))
                .containsOnly(new SourceFile.Found(
                        List.of("old", "text"),
                        shop.path() + "/src/größe 測定.js at commit " + hash.substring(0, 12),
                        true,
                        null));
        assertThat(reason(roots.find("/srv/other.js", "v1.0"))).contains("at version v1.0");
    }

    @Test
    void rootWithinARepositorySeesOnlyItsOwnFolder() throws Exception {
        shop.write("a.js", "old");
        String hash = home.with("outside.js").commit();
        SourceRoots roots = shop.write("a.js", "new").roots();

        assertThat(text(roots.find("/srv/a.js", hash))).isEqualTo("old");
        assertThat(text(roots.find("/srv/a.js", null))).isEqualTo("new");
        assertThat(reason(roots.find("../outside.js", hash))).startsWith("No source root has");
    }

    @Test
    void untrackedFolderIsReadFromDiskOnlyAsARootOfItsOwn() throws Exception {
        String hash = shop.with("a.js").commit();
        Folder built = shop.within("dist").with("app.js");

        assertThat(reason(shop.roots().find("/srv/dist/app.js", hash))).contains("at version", "a root of its own");
        assertThat(text(shop.roots(built).find("/srv/dist/app.js", hash))).isEqualTo("app.js");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.4.2", "20260301", "--all", "HEAD..HEAD", ":/Change", "HEAD:a.js", "a b"})
    void versionThatNamesNoCommitGivesTheFileOnDiskAndSaysSo(String version) throws Exception {
        shop.write("a.js", "old").commit();

        assertThat(shop.write("a.js", "new").roots().find("a.js", version))
                .isEqualTo(new SourceFile.Found(
                        List.of("new"),
                        shop.path() + "/a.js",
                        false,
                        "This is the file as it is now, which may differ from version " + version + "."));
    }

    @Test
    void textOfABranchOrOfNoVersionIsInDoubt() throws Exception {
        shop.with("a.js").commit();
        shop.git("branch", "release/1");
        SourceRoots roots = shop.roots();

        assertThat(((SourceFile.Found) roots.find("a.js", "release/1")).doubt()).startsWith("release/1 is a branch");
        assertThat(((SourceFile.Found) roots.find("a.js", "HEAD")).doubt()).startsWith("HEAD is a branch");
        assertThat(((SourceFile.Found) roots.find("a.js", null)).doubt()).startsWith("The samples have no version");
    }

    @ParameterizedTest
    @ValueSource(strings = {"abc1234", "abc1234abc1234abc1234abc1234abc1234abc12"})
    void commitThatWasNotFetchedHasNoText(String hash) throws Exception {
        shop.with("a.js").commit();

        assertThat(reason(shop.roots().find("a.js", hash))).contains("has no commit " + hash, "git fetch");
    }

    @Test
    void committedLinkIsNotFollowed() throws Exception {
        home.with("outside.js");
        Files.createSymbolicLink(shop.path().resolve("a.js"), Path.of("../outside.js"));
        String hash = shop.commit();

        assertThat(reason(shop.roots().find("a.js", hash))).contains("is a symbolic link");
    }

    @Test
    void partialCloneFetchesNothing() throws Exception {
        String old = shop.write("a.js", "old").commit();
        String latest = shop.write("a.js", "new").commit();
        shop.git("config", "uploadpack.allowFilter", "true");
        home.git("clone", "--filter=blob:none", shop.path().toUri().toString(), "clone");
        String unfetched = shop.write("a.js", "newer").commit();
        SourceRoots roots = home.within("clone").roots();

        assertThat(text(roots.find("a.js", latest))).isEqualTo("new");
        assertThat(reason(roots.find("a.js", old))).contains("git cannot read");
        assertThat(reason(roots.find("a.js", unfetched))).contains("git");
    }

    @Test
    void committedFileOverTheLimitIsRefused() throws Exception {
        String hash = shop.write("a.js", "x".repeat(1 << 20)).commit();
        SourceRoots roots = new SourceRoots(List.of(shop.path()), new SourceLimits(9, 8, 9, 9, 9), () -> 0);

        assertThat(reason(roots.find("a.js", hash))).contains("limit of 8 bytes");
    }
}
