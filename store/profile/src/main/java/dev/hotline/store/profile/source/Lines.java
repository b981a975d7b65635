package dev.hotline.store.profile.source;

import java.util.List;
import java.util.regex.Pattern;

/** Splits a text into lines as its language counts them. */
final class Lines {
    private static final Pattern SCRIPT = Pattern.compile(".*\\.[cm]?[jt]sx?");

    private Lines() {}

    static List<String> of(String text, FileName name, String origin, SourceLimits limits) throws Refusal {
        if (text.indexOf('\0') >= 0) throw new Refusal("%s is not text in UTF-8. Save it as that.", origin);
        String body = SCRIPT.matcher(name.last()).matches()
                ? text.replace('\u2028', '\n').replace('\u2029', '\n')
                : text;
        List<String> lines = body.lines().limit(limits.lines() + 1L).toList();
        if (lines.size() > limits.lines())
            throw new Refusal("%s is over the limit of %d lines. Open it in an editor.", origin, limits.lines());
        return lines;
    }
}
