package dev.hotline.store.profile.source;

import dev.hotline.files.RecordedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file's name as a capture or a source map has it, taken apart.
 *
 * @param parts its folders and then its own name; {@code ..} is left only at the start
 * @param project the namespace of a {@code webpack:} name, and else empty
 */
record FileName(String text, Form form, List<String> parts, String project) {
    enum Form {
        ABSOLUTE,
        RELATIVE,
        /** A package's folders and a file, such as {@code shop/Cart.java}. */
        JVM,
        WEBPACK,
        /** Any other URL, such as {@code node:fs}. */
        URL
    }

    private static final Pattern FILE_URL = Pattern.compile("file://[^/]*(/[^?#]*).*");
    private static final Pattern WEBPACK_URL = Pattern.compile("webpack://((?:@[^/]*/)?[^/]*)/([^?]*).*");
    private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z\\d+.-]++:");
    private static final Pattern ABSOLUTE_START = Pattern.compile("([a-zA-Z]:)?[/\\\\]");
    private static final Pattern JVM_FILE = Pattern.compile(".*\\.(java|kt|scala|groovy)");

    private static final Pattern PACKAGE = Pattern.compile("(?m)^[ \\t]*+package\\s++([\\p{L}\\p{N}_$.`]++)");

    static FileName of(String text) {
        Matcher file = FILE_URL.matcher(text);
        if (file.matches())
            return new FileName(text, Form.ABSOLUTE, partsOf(RecordedFiles.unescape(file.group(1))), "");
        Matcher webpack = WEBPACK_URL.matcher(text);
        if (webpack.matches()) return new FileName(text, Form.WEBPACK, partsOf(webpack.group(2)), webpack.group(1));
        Form form;
        if (SCHEME.matcher(text).lookingAt()) form = Form.URL;
        else if (ABSOLUTE_START.matcher(text).lookingAt()) form = Form.ABSOLUTE;
        else form = JVM_FILE.matcher(text).matches() ? Form.JVM : Form.RELATIVE;
        return new FileName(text, form, partsOf(text), "");
    }

    boolean isUrl() {
        return form == Form.WEBPACK || form == Form.URL;
    }

    String last() {
        return parts.isEmpty() ? "" : parts.getLast();
    }

    /** Whether a JVM's source declares this name's package. A path alone does not tell {@code util/List.java} from the end of {@code shop/util/List.java}. */
    boolean isDeclaredIn(String source) {
        String recorded = String.join(".", parts.subList(0, parts.size() - 1));
        Matcher clause = PACKAGE.matcher(source);
        String declared = clause.find() ? clause.group(1).replace("`", "") : "";
        // Scala may name a package in several clauses.
        return recorded.equals(declared) || (last().endsWith(".scala") && recorded.startsWith(declared + "."));
    }

    static List<String> partsOf(String path) {
        List<String> parts = new ArrayList<>();
        for (String part : path.split("[/\\\\]", -1)) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) parts.removeLast();
            else if (!part.isEmpty() && !part.equals(".")) parts.add(part);
        }
        return List.copyOf(parts);
    }
}
