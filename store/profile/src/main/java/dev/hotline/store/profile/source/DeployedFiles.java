package dev.hotline.store.profile.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The files that are known to be those of one version of a service. For any thread. */
public final class DeployedFiles {
    private record Found(Tree tree, String file, Fit fit) {}

    private final List<Tree> trees;
    private final int maxBytes;

    DeployedFiles(List<Tree> trees, int maxBytes) {
        this.trees = trees;
        this.maxBytes = maxBytes;
    }

    /** Null if there is none. As for source text, the recorded path is only compared with a listing. */
    public byte @Nullable [] read(String recordedPath) throws IOException {
        FileName name = FileName.of(recordedPath);
        List<Found> all = new ArrayList<>();
        for (Tree tree : trees) {
            for (String file : tree.filesNamed(name.last())) {
                Fit fit = Fit.of(name, tree, file);
                if (fit != null) all.add(new Found(tree, file, fit));
            }
        }
        byte[] content = null;
        for (Found each : all) {
            if (all.stream().anyMatch(other -> other.fit.beats(each.fit))) continue;
            byte[] own = each.tree.read(each.file, maxBytes);
            if (content != null && !Arrays.equals(content, own))
                throw new Refusal("it could be %s or another file, which differs.", each.tree.describe(each.file));
            content = own;
        }
        return content;
    }
}
