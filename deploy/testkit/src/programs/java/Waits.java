public class Waits {
    static final Object LOCK = new Object();

    static void enter() {
        synchronized (LOCK) { // waits
            LOCK.notify();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread waiter = new Thread(Waits::enter, "waiter");
        synchronized (LOCK) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.onSpinWait();
            Thread.sleep(1000); // sleeps
        }
        waiter.join();
    }
}
