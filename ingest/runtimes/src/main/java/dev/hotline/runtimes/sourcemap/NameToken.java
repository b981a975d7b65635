package dev.hotline.runtimes.sourcemap;

/**
 * Finds the word in a script that gave a function its name. A map names words and not functions, and the segment at a
 * function's own position often has the name of its parameter, or of the function that it is passed to.
 *
 * <pre>
 *  function f^(a){}     {f^(a){}}          class f{constructor^(a){}}     ^ is V8's position,
 *  f=function^(a){}     {f:^a=>a}          f=class{constructor^(a){}}     and f the word.
 *  f=^async(a)=>a       f=^class{}         ^class f{}
 * </pre>
 */
final class NameToken {
    static final int NO_COLUMN = -1;

    private static final int REACH_CHARS = 1024;
    private static final int NOT_FOUND = -1;

    private final String text;
    private final String word;

    private NameToken(String text, String word) {
        this.text = text;
        this.word = word;
    }

    /** The column, on the function's line, of the {@code word} that V8 took for its name; or NO_COLUMN. */
    static int columnOf(String word, ScriptText script, int line, int functionColumn) {
        int lineChars = script.lineChars(line);
        if (word.isEmpty() || functionColumn >= lineChars) return NO_COLUMN;
        int firstColumn = Math.max(0, functionColumn - REACH_CHARS);
        String near = script.slice(line, firstColumn, Math.min(lineChars, functionColumn + REACH_CHARS));
        int found = new NameToken(near, word).find(functionColumn - firstColumn);
        // A word at the edge of the reach may be the end of a longer one.
        return found == NOT_FOUND || (found == 0 && firstColumn > 0) ? NO_COLUMN : firstColumn + found;
    }

    private int find(int start) {
        if (text.charAt(start) == '(') {
            int declared = back(start, word);
            if (declared != NOT_FOUND) return declared;
            int constructor = back(start, "constructor");
            if (constructor != NOT_FOUND) return ofClassAround(constructor);
        }
        if (isTokenAt(start, "class")) return ofClassAt(start);
        return assignedTo(backOverAny(backOverAny(backOverAny(start, "*"), "function"), "async"));
    }

    /** Only where no brace comes between the class's own and the member, since then it can be in no other class. */
    private int ofClassAround(int member) {
        int brace = text.lastIndexOf('{', member);
        int keyword = text.lastIndexOf("class", brace);
        boolean isPlain =
                keyword >= 0 && text.indexOf('{', keyword) == brace && text.lastIndexOf('}', member) < keyword;
        return isPlain && isTokenAt(keyword, "class") ? ofClassAt(keyword) : NOT_FOUND;
    }

    private int ofClassAt(int keyword) {
        int next = keyword + "class".length();
        while (next < text.length() && Character.isWhitespace(text.charAt(next))) next++;
        return isTokenAt(next, word) ? next : assignedTo(keyword);
    }

    private int assignedTo(int value) {
        int equals = back(value, "=");
        if (equals != NOT_FOUND) return back(equals, word);
        // The word before the colon of `a ? f : b => b` is no key.
        int key = back(back(value, ":"), word);
        boolean isKey = key != NOT_FOUND
                && (back(key, "{") != NOT_FOUND
                        || back(key, ",") != NOT_FOUND
                        || text.substring(0, key).isBlank());
        return isKey ? key : NOT_FOUND;
    }

    /** Where the token starts, if only spaces lie between it and {@code end}. */
    private int back(int end, String token) {
        int tokenEnd = end;
        while (tokenEnd > 0 && Character.isWhitespace(text.charAt(tokenEnd - 1))) tokenEnd--;
        int start = tokenEnd - token.length();
        return isTokenAt(start, token) ? start : NOT_FOUND;
    }

    private int backOverAny(int end, String token) {
        int start = back(end, token);
        return start == NOT_FOUND ? end : start;
    }

    private boolean isTokenAt(int start, String token) {
        if (!text.startsWith(token, start)) return false;
        return !isInWord(start) || (!isInWord(start - 1) && !isInWord(start + token.length()));
    }

    private boolean isInWord(int at) {
        return at >= 0
                && at < text.length()
                && (Character.isJavaIdentifierPart(text.charAt(at)) || text.charAt(at) == '#');
    }
}
