/* Touches 64 MiB, writes 1,000 blocks of 4 KiB, sleeps 50 times, and stays for a second more. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
	const size_t size = 64 << 20;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int fd = open("/dev/null", O_WRONLY);

	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
	for (int i = 0; i < 1000; i++)
		if (write(fd, memory, 4096) < 0)
			return 1;
	for (int i = 0; i < 50; i++)
		usleep(1000);
	usleep(1200000);
	return 0;
}
