package shop;

public class Hot {
    public static void main(String[] arguments) {
        long endMillis = System.currentTimeMillis() + Long.parseLong(arguments[0]);
        long state = 1;
        while (System.currentTimeMillis() < endMillis) state = spin(state);
        System.out.println(state == 0 ? "zero" : "done");
    }

    static long spin(long state) {
        for (int turn = 0; turn < 10_000; turn++) {
            state = Mixer.mix(state);
        }
        return state;
    }
}

/** Its file cannot be told from its name. */
class Mixer {
    static long mix(long x) {
        return ((((x * x + 1) * x + 3) * x + 5) * x + 7) * x ^ x >>> 7;
    }
}
