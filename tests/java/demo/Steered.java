package demo;

import com.sun.forte.st.collector.CollectorAPI;

public final class Steered {
	static void work() { Shares.spin(100000000); }
	static void recorded() { work(); }
	static void paused() { work(); }
	static void threadPaused() { work(); }
	static void resumed() { work(); }
	static void terminated() { work(); }

	public static void main(String[] arguments) {
		recorded();
		CollectorAPI.sample("warm \u00e9");
		CollectorAPI.sample(null);
		CollectorAPI.pause();
		paused();
		CollectorAPI.resume();
		CollectorAPI.threadPause(Thread.currentThread());
		threadPaused();
		CollectorAPI.threadResume(Thread.currentThread());
		resumed();
		CollectorAPI.terminate();
		terminated();
		System.out.println("done " + System.getProperty("word") + " " + String.join("|", arguments));
		System.exit(3);
	}
}
