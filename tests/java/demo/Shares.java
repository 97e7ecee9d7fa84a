package demo;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Three methods with shares of 50, 30 and 20. It prints the CPU time that each has had. */
public final class Shares {
	static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
	static final long UNIT = 20000000;
	static volatile long sink = 1;

	static long mix(long x) {
		return (x ^ x >>> 29) * 0x9e3779b97f4a7c15L + 1; // the hot line
	}

	/** Compiled, this loop has no safepoint. */
	static void spin(long nanoseconds) {
		for (long end = CLOCK.getCurrentThreadCpuTime() + nanoseconds; CLOCK.getCurrentThreadCpuTime() < end;) {
			long x = sink;
			for (int i = 0; i < 20000; i++)
				x = mix(x);
			sink = x;
		}
	}

	static void half(long unit) {
		spin(5 * unit);
	}

	static void third(long unit, String[] unused) {
		spin(3 * unit);
	}

	static void fifth(long unit) {
		spin(2 * unit);
	}

	public static void main(String[] arguments) {
		long half = 0, third = 0, fifth = 0;

		for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
			long start = CLOCK.getCurrentThreadCpuTime();
			half(UNIT);
			long first = CLOCK.getCurrentThreadCpuTime();
			third(UNIT, arguments);
			long second = CLOCK.getCurrentThreadCpuTime();
			fifth(UNIT);
			half += first - start;
			third += second - first;
			fifth += CLOCK.getCurrentThreadCpuTime() - second;
		}
		System.out.println("half " + half + "\nthird " + third + "\nfifth " + fifth);
	}
}
