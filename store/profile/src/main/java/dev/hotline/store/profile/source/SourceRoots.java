package dev.hotline.store.profile.source;

import com.github.benmanes.caffeine.cache.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The folders that source text comes from.
 *
 * <pre>{@code new SourceRoots(List.of(checkout)).find("/srv/shop/src/cart.js", "v1.4.2")}</pre>
 *
 * <p>Any thread may call {@link #find}. It blocks on the disk and on git, and every failure is a {@link
 * SourceFile.Missing}. A recorded name is only compared with a root's listing, and never opened.
 */
public final class SourceRoots implements SourceFinder {
    /** Digits alone are more likely a date or a build's number. */
    private static final Pattern HASH = Pattern.compile("(?=.*[a-fA-F])\\p{XDigit}{7,64}");

    /** Senders name it, so no part may be hidden or lead upwards. */
    private static final Pattern PLAIN_PATH = Pattern.compile("[\\w@][\\w.@+:= -]*+(/[\\w@][\\w.@+:= -]*+)++");

    private static final int MAX_NAME_CHARS = 4096;

    private final Set<Path> roots = new LinkedHashSet<>();
    private final SourceLimits limits;
    private final Trees trees;
    private final PlainSources files;
    private final MapSources maps;

    /** Throws if a root is no folder. Nothing is listed until the first {@link #find}. */
    public SourceRoots(List<Path> roots) throws IOException {
        this(roots, SourceLimits.DEFAULT, Ticker.systemTicker());
    }

    SourceRoots(List<Path> given, SourceLimits limits, Ticker ticker) throws IOException {
        for (Path root : given) {
            if (!Files.isDirectory(root))
                throw new IOException(root + ": a source root must be a folder, and this is none");
            Path real = root.toRealPath();
            if (Tree.isInGitFolder(real))
                throw new IOException(root + ": a source root cannot be in .git; give the checkout's folder");
            roots.add(real);
        }
        this.limits = limits;
        trees = new Trees(roots.size(), limits, ticker);
        files = new PlainSources(limits);
        maps = new MapSources(limits);
    }

    @Override
    public SourceFile find(String recordedFile, @Nullable String version) {
        if (roots.isEmpty())
            return new SourceFile.Missing("There is no source root. Give the source's folder as --source-root.");
        if (recordedFile.length() > MAX_NAME_CHARS)
            return new SourceFile.Missing("The name is too long for a file's. Choose a file from the table.");
        try {
            return search(FileName.of(recordedFile), version == null ? "" : version);
        } catch (IOException fault) {
            return new SourceFile.Missing(Refusal.explain(fault));
        }
    }

    /**
     * Those under a root's folder {@code SERVICE/VERSION}, or else in the commit that the version names by its hash or a tag.
     * The files of a branch, or of a root itself, may be another build's.
     */
    public DeployedFiles filesOf(String service, String version) throws IOException {
        List<Tree> folders = new ArrayList<>();
        List<Tree> commits = new ArrayList<>();
        String folder = service + "/" + version;
        for (Path root : roots) {
            if (PLAIN_PATH.matcher(folder).matches() && Files.isDirectory(root.resolve(folder))) {
                Path real = root.resolve(folder).toRealPath();
                if (real.startsWith(root)) folders.add(trees.of(real, null));
            }
            Git git = new Git(root);
            String commit = git.tracksFolder() ? git.commitOf(version) : null;
            if (commit != null && !git.isBranch(version)) commits.add(trees.of(root, commit));
        }
        return new DeployedFiles(folders.isEmpty() ? commits : folders, limits.mapBytes());
    }

    public boolean hasCommit(String version) throws IOException {
        for (Path root : roots) {
            Git git = new Git(root);
            if (git.tracksFolder() && git.commitOf(version) != null) return true;
        }
        return false;
    }

    private SourceFile search(FileName name, String version) throws IOException {
        List<Tree> searched = new ArrayList<>();
        Set<Path> withoutCommit = new HashSet<>();
        for (Path root : roots) {
            Git git = new Git(root);
            boolean isVersioned = !version.isEmpty() && git.tracksFolder();
            String commit = isVersioned ? git.commitOf(version) : null;
            if (isVersioned && commit == null) withoutCommit.add(root);
            searched.add(trees.of(root, commit));
        }
        List<Candidate> candidates = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (Tree tree : searched) {
            candidates.addAll(files.find(name, tree));
            candidates.addAll(maps.find(name, tree, skipped::add));
        }
        boolean hasCommit = searched.stream().anyMatch(CommitTree.class::isInstance);
        if (candidates.isEmpty()) return absent(name, searched, hasCommit ? " at version " + version : "", skipped);

        List<Candidate> best = best(name, candidates);
        Candidate first = best.getFirst();
        if (!hasCommit
                && HASH.matcher(version).matches()
                && withoutCommit.contains(first.tree().root())) {
            throw new Refusal(
                    "%s has no commit %s. Run `git fetch` there.", first.tree().root(), version);
        }
        return new SourceFile.Found(
                agreedLines(name, best),
                first.origin(),
                first.tree() instanceof CommitTree,
                doubt(first.tree(), version));
    }

    private static @Nullable String doubt(Tree tree, String version) throws IOException {
        if (version.isEmpty())
            return "The samples have no version, so this is the file as it is now, and may not be what ran.";
        if (!(tree instanceof CommitTree))
            return "This is the file as it is now, which may differ from version " + version + ".";
        return new Git(tree.root()).isBranch(version)
                ? version + " is a branch, which may have moved since the program was built. A hash or a tag is sure."
                : null;
    }

    /** Those that no other beats. A commit's are known to be of the version, and so go before the rest. */
    private static List<Candidate> best(FileName name, List<Candidate> all) {
        // A URL's matches are all of one path, so a map's closer fit says nothing against a commit.
        List<Candidate> rivals = name.isUrl() ? committedIfAny(all) : all;
        List<Fit> fits = rivals.stream().map(Candidate::fit).distinct().toList();
        return committedIfAny(rivals.stream()
                .filter(each -> fits.stream().noneMatch(fit -> fit.beats(each.fit())))
                .toList());
    }

    private static List<Candidate> committedIfAny(List<Candidate> all) {
        List<Candidate> committed =
                all.stream().filter(each -> each.tree() instanceof CommitTree).toList();
        return committed.isEmpty() ? all : committed;
    }

    private List<String> agreedLines(FileName name, List<Candidate> best) throws IOException {
        Candidate first = best.getFirst();
        List<String> lines = Lines.of(first.text().read(), name, first.origin(), limits);
        for (Candidate other : best.subList(1, best.size())) {
            if (!lines.equals(Lines.of(other.text().read(), name, other.origin(), limits))) {
                throw new Refusal(
                        "%s could be %s or %s, which differ. Narrow --source-root to one, or build a stale map again.",
                        name.text(), first.origin(), other.origin());
            }
        }
        return lines;
    }

    private static SourceFile absent(FileName name, List<Tree> searched, String when, List<String> skipped) {
        String cure = name.isUrl()
                ? " If it was bundled, give a folder with its source map, built with sourcesContent, as --source-root."
                : " Give the folder that it was built or deployed from as --source-root.";
        if (!when.isEmpty())
            cure += " A folder that git does not track, such as an installed package's, must be a root of its own.";
        String namesake = searched.stream()
                .flatMap(tree -> tree.filesNamed(name.last()).stream().map(tree::describe))
                .findFirst()
                .map(file -> " " + file + " has its name, but may be another file.")
                .orElse("");
        return new SourceFile.Missing("No source root has " + name.text() + when + "." + cure + namesake
                + (skipped.isEmpty() ? "" : " " + skipped.getFirst()));
    }
}
