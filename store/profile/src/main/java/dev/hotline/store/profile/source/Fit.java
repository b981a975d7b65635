package dev.hotline.store.profile.source;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a recorded path ends in that of a local file.
 *
 * <pre>
 * recorded   /srv/releases/7 /src/cart.js     The start is where the root was deployed.
 * local      /home/ann/shop  /src/cart.js     All of the path within the root must be shared.
 * </pre>
 *
 * @param shared how many names the two end in, which may take in the root's own
 * @param startsAtHome the recorded path's start is named as the root, or {@code app}, as in most containers
 */
record Fit(int shared, boolean startsAtHome) {
    /** Of a name that a source map has letter for letter. */
    static final Fit EXACT = new Fit(Integer.MAX_VALUE, true);

    private static final Pattern PACKAGES = Pattern.compile("/(node_modules|site-packages|dist-packages|vendor)/");
    private static final Pattern NOT_THE_PROGRAMS = Pattern.compile(PACKAGES.pattern()
            + "|/(third_party|_deps|\\.cargo|\\.rustup|\\.yarn|\\.conan2?|pkg/mod|lib(64)?/(python|pypy)[\\d.]*t?|lib/gcc)/"
            + "|^/(rustc|usr/(local/)?(include|go))/|/dist/$");

    /** Returns null if the local file, whose path from the root is {@code path}, is not the recorded one. */
    static @Nullable Fit of(FileName recorded, Tree tree, String path) {
        List<String> parts = recorded.parts();
        List<String> root = FileName.partsOf(tree.root().toString());
        List<String> local = FileName.partsOf(tree.root() + "/" + path);
        // A map may name a source above its root.
        int needed = local.size() - sharedEnd(root.reversed(), local.reversed());
        int shared = sharedEnd(parts, local);
        if (shared == 0) return null;
        boolean isWhole = shared == parts.size();
        return switch (recorded.form()) {
            case URL -> null;
            case JVM -> isWhole ? new Fit(shared, false) : null;
            case RELATIVE, WEBPACK -> isWhole && shared >= needed ? new Fit(shared, false) : null;
            case ABSOLUTE -> {
                if (shared < needed) yield null;
                if (shared == local.size() && isWhole) yield new Fit(shared, true);
                List<String> start = parts.subList(0, parts.size() - shared);
                boolean namesRoot = shared > needed;
                if (isForeign(start, namesRoot)) yield null;
                boolean atHome =
                        namesRoot || (!start.isEmpty() && start.getLast().equals("app"));
                yield atHome || !entersFolder(start, tree) ? new Fit(shared, atHome) : null;
            }
        };
    }

    /** A root may stand for a dependency, if it has the package's name. */
    private static boolean isForeign(List<String> start, boolean namesRoot) {
        if (namesRoot
                && !start.isEmpty()
                && PACKAGES.matcher("/" + start.getLast() + "/").matches()) return false;
        return NOT_THE_PROGRAMS.matcher("/" + String.join("/", start) + "/").find();
    }

    /** With a folder {@code lib} in the root, {@code /srv/lib/index.js} is not the root's own {@code index.js}. */
    private static boolean entersFolder(List<String> start, Tree tree) {
        for (int from = 0; from < start.size(); from++) {
            if (tree.hasFolder(String.join("/", start.subList(from, start.size())))) return true;
        }
        return false;
    }

    private static int sharedEnd(List<String> a, List<String> b) {
        int shared = 0;
        while (shared < Math.min(a.size(), b.size())
                && a.get(a.size() - 1 - shared).equals(b.get(b.size() - 1 - shared))) shared++;
        return shared;
    }

    /** The longer wins, unless only the shorter starts at home: {@code /app/a.js} may be {@code a.js} or {@code app/a.js}. */
    boolean beats(Fit other) {
        return shared > other.shared && (startsAtHome || !other.startsAtHome);
    }
}
