package demo;

/** Java calls C, which calls Java; and calls so short that many samples fall in prologues. */
public final class Calls {
	interface Step {
		long take(long x);
	}

	static final class Add implements Step {
		public long take(long x) { return x + 3; }
	}

	static final class Flip implements Step {
		public long take(long x) { return ~x; }
	}

	static final class Turn implements Step {
		public long take(long x) { return x << 7 | x >>> 57; }
	}

	static final Step[] STEPS = { new Add(), new Flip(), new Turn(), new Add() };

	static native void cross();

	static void calledBack() {
		Shares.spin(100000000);
	}

	static long dispatch(long x) {
		for (int i = 0; i < 1000; i++)
			x = STEPS[i & 3].take(x);
		return x;
	}

	static void nap() throws InterruptedException {
		Thread.sleep(300);
	}

	public static void main(String[] arguments) throws InterruptedException {
		System.load(arguments[0]);
		cross();
		for (int i = 0; i < 60000; i++)
			Shares.sink = dispatch(Shares.sink);
		nap();
	}
}
