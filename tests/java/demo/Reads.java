package demo;

import java.io.FileInputStream;
import java.io.IOException;

/** One method that takes turns at computing and at reading, which is the kernel's work. */
public final class Reads {
	static volatile long sink = 1;

	public static void main(String[] arguments) throws IOException {
		byte[] bytes = new byte[8192];

		try (FileInputStream random = new FileInputStream("/dev/urandom")) {
			for (int round = 0; round < 15000; round++) {
				for (int i = 0; i < 500; i++)
					sink = sink * 31 + i;
				random.read(bytes);
			}
		}
	}
}
