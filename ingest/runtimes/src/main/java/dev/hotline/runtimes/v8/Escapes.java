package dev.hotline.runtimes.v8;

import java.util.function.IntConsumer;

/** Undoes the log's {@code \\}, {@code \n}, {@code \xHH} and four-digit escapes, each of which is one UTF-16 unit. */
final class Escapes {
    private final IntConsumer units;
    private boolean afterBackslash;
    private int digitsLeft;
    private int value;

    Escapes(IntConsumer units) {
        this.units = units;
    }

    static String undo(String text) {
        if (text.indexOf('\\') < 0) return text;
        StringBuilder plain = new StringBuilder();
        text.chars().forEach(new Escapes(unit -> plain.append((char) unit))::add);
        return plain.toString();
    }

    void add(int character) {
        if (digitsLeft > 0) {
            value = value << 4 | (Character.digit(character, 16) & 0xF);
            if (--digitsLeft == 0) units.accept(value);
        } else if (afterBackslash) {
            afterBackslash = false;
            value = 0;
            digitsLeft = character == 'x' ? 2 : character == 'u' ? 4 : 0;
            if (digitsLeft == 0) units.accept(character == 'n' ? '\n' : character);
        } else if (character == '\\') {
            afterBackslash = true;
        } else {
            units.accept(character);
        }
    }

    boolean isBetweenEscapes() {
        return !afterBackslash && digitsLeft == 0;
    }
}
