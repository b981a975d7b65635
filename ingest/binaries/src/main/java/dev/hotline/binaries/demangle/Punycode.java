package dev.hotline.binaries.demangle;

/** RFC 3492, with Rust's {@code _} for the delimiter. */
final class Punycode {
    /** Each decoded character shifts the rest, so the cost is quadratic in this. */
    static final int MAX_ENCODED_CHARS = 1_024;

    private static final int BASE = 36;
    private static final int MIN_THRESHOLD = 1;
    private static final int MAX_THRESHOLD = 26;
    private static final int SKEW = 38;
    private static final int FIRST_DAMPING = 700;
    private static final int FIRST_BIAS = 72;
    private static final int FIRST_CODE_POINT = 0x80;

    private Punycode() {}

    static String decode(String encoded) {
        if (encoded.length() > MAX_ENCODED_CHARS) throw new UnreadableException();
        int[] decoded = new int[encoded.length()];
        int delimiter = encoded.lastIndexOf('_');
        int count = Math.max(delimiter, 0);
        for (int i = 0; i < count; i++) decoded[i] = encoded.charAt(i);

        long codePoint = FIRST_CODE_POINT;
        int place = 0;
        int bias = FIRST_BIAS;
        int damping = FIRST_DAMPING;
        int position = delimiter + 1;
        while (position < encoded.length()) {
            long delta = 0;
            long weight = 1;
            for (int level = BASE; ; level += BASE) {
                if (position == encoded.length() || weight > Integer.MAX_VALUE) throw new UnreadableException();
                int digit = digit(encoded.charAt(position++));
                delta += digit * weight;
                int threshold = Math.clamp((long) level - bias, MIN_THRESHOLD, MAX_THRESHOLD);
                if (digit < threshold) break;
                weight *= BASE - threshold;
            }
            count++;
            codePoint += (place + delta) / count;
            place = (int) ((place + delta) % count);
            if (!RustConstants.isScalarValue(codePoint) || Character.isISOControl((int) codePoint)) {
                throw new UnreadableException();
            }
            System.arraycopy(decoded, place, decoded, place + 1, count - 1 - place);
            decoded[place++] = (int) codePoint;
            bias = nextBias(delta / damping, count);
            damping = 2;
        }
        return new String(decoded, 0, count);
    }

    private static int digit(char c) {
        if (Input.isLower(c)) return c - 'a';
        if (Input.isDigit(c)) return c - '0' + 26;
        throw new UnreadableException();
    }

    private static int nextBias(long dampedDelta, int count) {
        long delta = dampedDelta + dampedDelta / count;
        int bias = 0;
        for (; delta > (BASE - MIN_THRESHOLD) * MAX_THRESHOLD / 2; bias += BASE) delta /= BASE - MIN_THRESHOLD;
        return bias + (int) ((BASE - MIN_THRESHOLD + 1) * delta / (delta + SKEW));
    }
}
