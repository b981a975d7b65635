package dev.hotline.binaries.demangle;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A position in a symbol. It counts bytes of UTF-8, as the lengths within symbols do. */
final class Input {
    /** What {@link #peek} gives past the last byte. */
    static final char END = 0xffff;

    private static final int PREFIX_BYTES = 2;
    private static final int MAX_NUMBER = 100_000_000;

    private final byte[] bytes;
    private int position = PREFIX_BYTES;

    /** Starts after the {@code _Z} or {@code _R}. */
    Input(String symbol) {
        bytes = symbol.getBytes(UTF_8);
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    static boolean isLower(char c) {
        return c >= 'a' && c <= 'z';
    }

    static boolean isUpper(char c) {
        return c >= 'A' && c <= 'Z';
    }

    static boolean isHexDigit(char c) {
        return isDigit(c) || (c >= 'a' && c <= 'f');
    }

    int position() {
        return position;
    }

    void moveTo(int newPosition) {
        position = newPosition;
    }

    void skip(int count) {
        position += count;
    }

    char peek() {
        return position < bytes.length ? (char) (bytes[position] & 0xff) : END;
    }

    char peek(int ahead) {
        return position + ahead < bytes.length ? (char) (bytes[position + ahead] & 0xff) : END;
    }

    char next() {
        if (position >= bytes.length) throw new UnreadableException();
        return (char) (bytes[position++] & 0xff);
    }

    boolean accept(char expected) {
        if (peek() != expected) return false;
        position++;
        return true;
    }

    boolean accept(char first, char second) {
        if (peek() != first || peek(1) != second) return false;
        position += 2;
        return true;
    }

    void expect(char expected) {
        if (!accept(expected)) throw new UnreadableException();
    }

    int decimal() {
        if (!isDigit(peek())) throw new UnreadableException();
        int value = 0;
        while (isDigit(peek())) {
            value = value * 10 + (bytes[position++] - '0');
            if (value > MAX_NUMBER) throw new UnreadableException();
        }
        return value;
    }

    /** Reads {@code _} as 0, {@code 0_} as 1, and so on. */
    int index() {
        if (accept('_')) return 0;
        int value = decimal() + 1;
        expect('_');
        return value;
    }

    /** The digits as they stand, for numbers of any size. There may be none. */
    String digits() {
        int count = 0;
        while (isDigit(peek(count))) count++;
        return take(count);
    }

    String hexDigits() {
        int count = 0;
        while (isHexDigit(peek(count))) count++;
        return take(count);
    }

    String take(int byteCount) {
        if (byteCount > bytes.length - position) throw new UnreadableException();
        position += byteCount;
        return new String(bytes, position - byteCount, byteCount, UTF_8);
    }

    /** A length, and then that many bytes. */
    String identifier() {
        if (peek() == '0') throw new UnreadableException();
        return take(decimal());
    }

    boolean atEndOrSuffix() {
        return position >= bytes.length || bytes[position] == '.';
    }
}
