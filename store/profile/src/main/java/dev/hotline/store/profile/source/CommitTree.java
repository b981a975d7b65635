package dev.hotline.store.profile.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;

/** A root's files as one commit has them. The root may be any folder of its repository. */
final class CommitTree extends Tree {
    private static final String LINK_MODE = "120000";

    private record Blob(String id, boolean isLink) {}

    private final Git git;
    private final String commit;
    private final Map<String, Blob> blobs = new HashMap<>();

    CommitTree(Path root, String commit, SourceLimits limits) throws IOException {
        super(root, limits);
        this.commit = commit;
        git = new Git(root);
        git.run(
                out -> {
                    Scanner entries = new Scanner(out, UTF_8).useDelimiter("\0");
                    while (entries.hasNext()) add(entries.next());
                    return blobs;
                },
                "ls-tree",
                "-r",
                "-t",
                "-z",
                commit);
    }

    /** An entry is {@code MODE TYPE ID<tab>PATH}. A submodule is a folder with nothing in it. */
    private void add(String entry) throws Refusal {
        String[] fields = entry.split("[ \t]", 4);
        if (fields.length < 4) return; // Git was stopped in mid-entry, which its exit status reports.
        String path = fields[3];
        if (fields[1].equals("blob")) {
            addFile(path);
            blobs.put(path, new Blob(fields[2], fields[0].equals(LINK_MODE)));
        } else {
            addFolder(path);
        }
    }

    @Override
    byte[] read(String file, int maxBytes) throws IOException {
        Blob blob = requireNonNull(blobs.get(file));
        if (blob.isLink) throw new Refusal("%s is a symbolic link. Commit the file itself there.", describe(file));
        return git.run(out -> readAtMost(out, file, maxBytes), "cat-file", "blob", blob.id);
    }

    @Override
    String describe(String file) {
        return root() + "/" + file + " at commit " + commit.substring(0, 12);
    }

    @Override
    String stamp(String file) {
        return requireNonNull(blobs.get(file)).id;
    }
}
