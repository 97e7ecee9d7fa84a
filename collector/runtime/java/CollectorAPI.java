// SPDX-License-Identifier: MIT
package com.sun.forte.st.collector;

import java.nio.charset.StandardCharsets;

/** Steers Dwell's recording. In a JVM without Dwell's agent, these do nothing. */
public final class CollectorAPI {
	private static final boolean HAS_AGENT = findAgent();

	private CollectorAPI() {}

	/** Takes a sample point. The label may be null. */
	public static void sample(String label) {
		if (HAS_AGENT)
			sendSample(label == null ? new byte[0] : label.getBytes(StandardCharsets.UTF_8));
	}

	public static void pause() {
		if (HAS_AGENT)
			sendPaused(true);
	}

	public static void resume() {
		if (HAS_AGENT)
			sendPaused(false);
	}

	/** Pauses one platform thread, which must be running. */
	public static void threadPause(Thread thread) {
		if (HAS_AGENT && thread != null)
			sendThreadPaused(thread, true);
	}

	public static void threadResume(Thread thread) {
		if (HAS_AGENT && thread != null)
			sendThreadPaused(thread, false);
	}

	/** Closes the experiment. The program runs on. */
	public static void terminate() {
		if (HAS_AGENT)
			sendTerminate();
	}

	private static boolean findAgent() {
		try {
			return isLinked();
		} catch (UnsatisfiedLinkError absent) {
			return false;
		}
	}

	private static native boolean isLinked();
	private static native void sendSample(byte[] label);
	private static native void sendPaused(boolean isPaused);
	private static native void sendThreadPaused(Thread thread, boolean isPaused);
	private static native void sendTerminate();
}
