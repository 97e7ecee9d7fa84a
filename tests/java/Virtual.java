/** A virtual thread that works before and after it waits. Its carrier's clock is not its own. */
public final class Virtual {
	static volatile long sink = 1;

	static void spin() {
		for (long end = System.nanoTime() + 200000000; System.nanoTime() < end;) {
			long x = sink;
			for (int i = 0; i < 20000; i++)
				x = x * 31 + (x >>> 7);
			sink = x;
		}
	}

	static void before() { spin(); }
	static void after() { spin(); }

	static void inner() {
		before();
		java.util.concurrent.locks.LockSupport.parkNanos(20000000);
		after();
	}

	static void middle() { inner(); }
	static void outer() { middle(); }

	public static void main(String[] arguments) throws InterruptedException {
		Thread.startVirtualThread(Virtual::outer).join();
	}
}
