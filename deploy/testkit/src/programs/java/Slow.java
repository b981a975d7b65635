public class Slow {
    interface Shape {
        int sides();
    }

    record Square() implements Shape {
        public int sides() {
            return 4;
        }
    }

    record Triangle() implements Shape {
        public int sides() {
            return 3;
        }
    }

    static final RuntimeException FAILURE = new RuntimeException();
    static final Shape[] SHAPES = {new Square(), new Square(), new Square(), new Triangle()};
    static volatile Object kept;
    static volatile int sum;

    static void branch(int turn) {
        if (turn % 10 != 0) { // branch
            sum++; // often
        }
    }

    static void choose(int turn) {
        switch (turn % 20) { // switch
            case 0 -> sum += 2;
            case 1 -> sum += 3;
            default -> sum += 5; // mostly
        }
    }

    static void call(int turn) {
        sum += SHAPES[turn & 3].sides(); // receivers
    }

    static void fail(int turn) {
        if (turn % 4 == 0) throw FAILURE;
    }

    static void attempt(int turn) {
        try {
            fail(turn); // throws
        } catch (RuntimeException e) {
            sum--;
        }
    }

    static void surprise(int turn) {
        if (turn < 0) { // deoptimizes
            sum = 0;
        }
    }

    static void neverRun(int turn) {
        if (turn > 0) sum++;
    }

    static void allocate() {
        kept = new byte[10_000 - 16]; // allocates
    }

    public static void main(String[] arguments) {
        for (int turn = 0; turn < 200_000; turn++) {
            branch(turn);
            choose(turn);
            call(turn);
            attempt(turn);
            surprise(turn);
            allocate();
        }
        surprise(-1);
    }
}
