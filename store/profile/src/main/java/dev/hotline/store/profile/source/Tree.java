package dev.hotline.store.profile.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The files of one root, on disk or at a commit. Paths start at the root. It does not change once it is listed. */
abstract sealed class Tree permits FolderTree, CommitTree {
    private final Path root;
    private final SourceLimits limits;
    private final Map<String, List<String>> filesByName = new HashMap<>();
    private final Set<String> folders = new HashSet<>();
    private final List<String> maps = new ArrayList<>();
    private int entryCount;

    Tree(Path root, SourceLimits limits) {
        this.root = root;
        this.limits = limits;
    }

    /** Refuses a file of over {@code maxBytes}. */
    abstract byte[] read(String file, int maxBytes) throws IOException;

    /** Names the file for the user. */
    abstract String describe(String file);

    /** Equal for as long as the file's bytes are. */
    abstract String stamp(String file) throws IOException;

    final Path root() {
        return root;
    }

    final List<String> filesNamed(String name) {
        return filesByName.getOrDefault(name, List.of());
    }

    final boolean hasFolder(String folder) {
        return folders.contains(folder);
    }

    final List<String> maps() {
        return maps;
    }

    final int entryCount() {
        return entryCount;
    }

    final void addFile(String file) throws Refusal {
        count();
        filesByName
                .computeIfAbsent(file.substring(file.lastIndexOf('/') + 1), _ -> new ArrayList<>(1))
                .add(file);
        if (file.endsWith(".map") && !file.endsWith(".css.map") && !file.endsWith(".d.ts.map")) maps.add(file);
    }

    final void addFolder(String folder) throws Refusal {
        count();
        folders.add(folder);
    }

    private void count() throws Refusal {
        if (++entryCount > limits.entries()) {
            throw new Refusal(
                    "%s has over %d files and folders. Give the folders within it that hold the source as --source-root.",
                    root, limits.entries());
        }
    }

    final byte[] readAtMost(InputStream in, String file, int maxBytes) throws IOException {
        byte[] bytes = in.readNBytes(maxBytes + 1);
        if (bytes.length > maxBytes)
            throw new Refusal("%s is over the limit of %d bytes. Open it in an editor.", describe(file), maxBytes);
        return bytes;
    }

    static boolean isInGitFolder(Path path) {
        for (Path name : path) {
            if (name.toString().equalsIgnoreCase(".git")) return true;
        }
        return false;
    }
}
