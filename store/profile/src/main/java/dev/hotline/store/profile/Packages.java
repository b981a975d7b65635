package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SystemCode;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells a site's package and module from its paths and its name, which are all that a profile has. */
final class Packages {
    /** The innermost counts, since packages nest. */
    private static final Pattern NPM = Pattern.compile("(?:.*/)?node_modules/((?:@[^/]+/)?[^/.][^/]*)/");

    private static final Pattern PYTHON = Pattern.compile(".*/(?:site|dist)-packages/([^/.]+)");
    private static final Pattern PYTHON_LIBRARY = Pattern.compile("<frozen |.*/lib/python[\\d.]+t?/");

    /** In the module cache, or as {@code -trimpath} leaves it. */
    private static final Pattern GO_DEPENDENCY = Pattern.compile("(?:.*/pkg/mod/|(?!/))([^@]+)@v\\d");

    /** The cache writes a capital as {@code !} and its small letter. */
    private static final Pattern GO_CAPITAL = Pattern.compile("!(\\p{Lower})");

    /** A vendored file does not show where its module's path ends. Most hosts have a user and a repository. */
    private static final Pattern GO_VENDORED = Pattern.compile(
            "(?:.*/)?vendor/((?:github\\.com|gitlab\\.com|bitbucket\\.org|golang\\.org)/[^/]+/[^/]+|[^/]+\\.[^/]+/[^/]+)/");

    private static final Pattern RUST_DEPENDENCY = Pattern.compile(
            "(?:.*/registry/(?:src/)?[^/]+|/rust/deps)/([\\w-]+?)-\\d+\\.\\d+\\.\\d+[^/]*/|.*/git/checkouts/([\\w-]+)-\\p{XDigit}{16}/"
                    + "|(?:/rustc/\\w+/|.*/rustlib/src/rust/)?library/(\\w+)/");
    private static final Pattern SHARED_LIBRARY = Pattern.compile("(.+?)(?:-[\\d.]+)?(\\.(?:so|dylib|dll))(?:\\.|$)");

    private Packages() {}

    static Group moduleOf(Site site) {
        return site.module() != null ? new Group(site.module(), Group.Type.MODULE) : unnamed(site, "(no module)");
    }

    /** A program's own source has the name of the site's service, or else none. */
    static Group packageOf(Site site) {
        Position at = site.position();
        String file =
                requireNonNullElse(at.file(), requireNonNullElse(at.function().file(), ""));
        String module = requireNonNullElse(site.module(), "");
        if (site.kind() == Kind.KERNEL) return new Group("kernel", Group.Type.KERNEL);
        Group found = ofLanguage(site, file);
        if (found == null) found = installedAs(module);
        if (found == null && module.isEmpty()) found = installedAs(file);
        if (found != null) return found;
        if (!module.isEmpty()) return ofBinary(module.substring(module.lastIndexOf('/') + 1));
        return file.isEmpty() ? unnamed(site, "(no file)") : ownCode(site);
    }

    private static @Nullable Group ofLanguage(Site site, String file) {
        if (file.startsWith("node:")) return new Group("Node.js", Group.Type.RUNTIME);
        if (SampledRuntime.isJvmSource(site)) return ofJvm(site, file);
        if (file.endsWith(".go") || (file.endsWith(".s") && SystemCode.includes(site))) return ofGo(site, file);
        if (!file.endsWith(".rs")) return null;
        Matcher crate = RUST_DEPENDENCY.matcher(file);
        return crate.lookingAt()
                ? new Group(
                        requireNonNullElse(
                                crate.group(1), requireNonNullElse(crate.group(2), String.valueOf(crate.group(3)))),
                        Group.Type.RUST_CRATE)
                : ownCode(site);
    }

    /** The name has the package, where the file may be a bare name or a path on the machine that compiled it. */
    private static Group ofJvm(Site site, String file) {
        String name = SystemCode.withoutTypes(
                        requireNonNullElse(site.position().function().name(), ""))
                .replace('/', '.');
        String owner = name.substring(0, Math.max(0, name.lastIndexOf('.'))).split("\\$", -1)[0];
        String found = owner.contains(".")
                ? owner.substring(0, owner.lastIndexOf('.'))
                : file.startsWith("/")
                        ? ""
                        : file.substring(0, Math.max(0, file.lastIndexOf('/'))).replace('/', '.');
        return found.isEmpty() ? ownCode(site) : new Group(found, Group.Type.JAVA_PACKAGE);
    }

    private static Group ofGo(Site site, String file) {
        if (SystemCode.includes(site)) return new Group("std", Group.Type.GO_MODULE);
        for (Pattern pattern : List.of(GO_DEPENDENCY, GO_VENDORED)) {
            Matcher path = pattern.matcher(file);
            if (path.lookingAt())
                return new Group(
                        GO_CAPITAL
                                .matcher(path.group(1))
                                .replaceAll(small -> small.group(1).toUpperCase(Locale.ROOT)),
                        Group.Type.GO_MODULE);
        }
        return ownCode(site);
    }

    /** For a script, or for a binary that came with a package. */
    private static @Nullable Group installedAs(String path) {
        Matcher npm = NPM.matcher(path);
        if (path.contains("node_modules/") && npm.lookingAt()) return new Group(npm.group(1), Group.Type.NPM_PACKAGE);
        Matcher python = PYTHON.matcher(path);
        if (path.contains("-packages/") && python.lookingAt())
            return new Group(python.group(1), Group.Type.PYTHON_PACKAGE);
        return PYTHON_LIBRARY.matcher(path).lookingAt() ? new Group("Python", Group.Type.RUNTIME) : null;
    }

    /** A library's versions are one package. */
    private static Group ofBinary(String fileName) {
        String name = fileName.replace(" (deleted)", "");
        Matcher library = SHARED_LIBRARY.matcher(name);
        if (library.lookingAt()) return new Group(library.group(1) + library.group(2), Group.Type.SHARED_LIBRARY);
        return new Group(name, name.startsWith("[") ? Group.Type.KERNEL : Group.Type.EXECUTABLE);
    }

    private static Group ownCode(Site site) {
        return new Group(site.group() == null ? "" : site.group().name(), Group.Type.OWN_CODE);
    }

    private static Group unnamed(Site site, String otherwise) {
        if (site.reason() != null) return new Group("(" + site.reason().label() + ")", Group.Type.UNKNOWN);
        return site.kind() == Kind.UNKNOWN || site.kind().isProgram()
                ? new Group(otherwise, Group.Type.UNKNOWN)
                : new Group("(" + site.kind().label() + " code)", Group.Type.RUNTIME);
    }
}
