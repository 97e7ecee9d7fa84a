package demo;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that come and go, make garbage, throw, and load classes that are then unloaded. */
public final class Churn {
	public static long garbage(long seed) {
		TreeMap<String, long[]> map = new TreeMap<>();
		long sum = 0;

		for (int i = 0; i < 30000; i++) {
			seed = seed * 6364136223846793005L + 1;
			map.put(Long.toString(seed >>> 52), new long[(int) (seed >>> 56)]);
			try {
				sum += map.get(Long.toString(i % 5000)).length;
			} catch (NullPointerException absent) {
				sum++;
			}
		}
		return sum;
	}

	static long inOwnLoader(long seed) {
		try (URLClassLoader loader = new URLClassLoader(new URL[] { new java.io.File(".").toURI().toURL() }, null)) {
			return (Long) loader.loadClass("demo.Churn").getMethod("garbage", long.class).invoke(null, seed);
		} catch (Exception failure) {
			throw new IllegalStateException(failure);
		}
	}

	public static void main(String[] arguments) throws InterruptedException {
		AtomicLong sum = new AtomicLong();

		for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
			List<Thread> threads = new ArrayList<>();
			for (int i = 0; i < 3; i++) {
				long seed = 3L * round + i;
				threads.add(new Thread(() -> sum.addAndGet(inOwnLoader(seed))));
				threads.get(i).start();
			}
			for (Thread thread : threads)
				thread.join();
			if (round % 5 == 0)
				System.gc();
		}
		System.out.println("sum " + sum);
	}
}
