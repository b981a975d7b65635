package dev.hotline.store.profile;

import static java.util.stream.Collectors.groupingBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Pairs the paths of two deploys: equal ones, and else those that share a longer end with each other than with any other. */
final class MovedPaths {
    private MovedPaths() {}

    static Map<String, String> pair(Set<String> base, Set<String> now) {
        NavigableSet<String> kept = new TreeSet<>(base);
        kept.retainAll(now);
        Map<String, String> pairs = new HashMap<>();
        kept.forEach(path -> pairs.put(path, path));
        Map<String, List<String>> added = byName(now, kept);
        byName(base, kept).forEach((name, gone) -> {
            for (String from : gone) {
                String to = closest(from, added.getOrDefault(name, List.of()));
                if (to == null || !from.equals(closest(to, gone))) continue;
                int shared = sharedEnd(from, to);
                // A folder that both profiles have files in was not replaced by the other.
                if (!holdsAny(from.substring(0, from.length() - shared), kept)
                        && !holdsAny(to.substring(0, to.length() - shared), kept)) pairs.put(from, to);
            }
        });
        return pairs;
    }

    /** The name of a dependency's file starts with its package. */
    private static Map<String, List<String>> byName(Set<String> paths, Set<String> kept) {
        return paths.stream().filter(path -> !kept.contains(path)).collect(groupingBy(path -> {
            int dependency = path.lastIndexOf("node_modules/");
            return path.substring(dependency >= 0 ? dependency : path.lastIndexOf('/') + 1);
        }));
    }

    /** Returns null for a tie. */
    private static @Nullable String closest(String path, List<String> others) {
        String closest = null;
        int longest = 0;
        for (String other : others) {
            int shared = sharedEnd(path, other);
            if (shared >= longest) closest = shared > longest ? other : null;
            longest = Math.max(longest, shared);
        }
        return closest;
    }

    /** In characters, of whole names only. */
    private static int sharedEnd(String a, String b) {
        int shared = 0;
        for (int length = 1; length <= Math.min(a.length(), b.length()); length++) {
            if (a.charAt(a.length() - length) != b.charAt(b.length() - length)) break;
            if (startsName(a, a.length() - length) && startsName(b, b.length() - length)) shared = length;
        }
        return shared;
    }

    private static boolean startsName(String path, int index) {
        return index == 0 || path.charAt(index - 1) == '/';
    }

    private static boolean holdsAny(String folder, NavigableSet<String> paths) {
        String next = paths.ceiling(folder);
        return !folder.isEmpty() && next != null && next.startsWith(folder);
    }
}
