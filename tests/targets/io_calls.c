/* Does known I/O: io_calls forms|names|sockets|late, or io_calls writes COUNT. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/targets/cue.h"

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
#define APART __attribute__((noinline))

static char data[10000];
static struct iovec parts[] = { { data, 3 }, { data, 7 } };
static volatile size_t ten = 10; /* unknown to the compiler, so fortified calls stay */

static int create(const char *name)
{
	return open(name, O_RDWR | O_CREAT | O_TRUNC, 0666);
}

static void put(int fd, ssize_t size)
{
	CHECK(write(fd, data, size) == size);
}

static APART void use_stdio(void)
{
	FILE *file = fopen("stdio", "w+");

	for (int i = 0; i < 1000; i++)
		fprintf(file, "%9d\n", i);
	fwrite(data, 1, sizeof(data), file);
	rewind(file);
	while (getc(file) != EOF)
		continue;
	fclose(file);
}

static APART void forms(void)
{
	const int fd = create("plain"), copy = create("copy");
	off_t offset = 0;
	int ends[2];

	put(fd, 10);
	CHECK(writev(fd, parts, 2) == 10 && pwrite(fd, data, 10, 20) == 10);
	CHECK(pwritev(fd, parts, 2, 30) == 10 && pwritev2(fd, parts, 2, 40, 0) == 10);
	CHECK(!fsync(fd) && !lseek(fd, 0, SEEK_SET));
	CHECK(read(fd, data, ten) == 10 && readv(fd, parts, 2) == 10 &&
	      pread64(fd, data, ten, 0) == 10);
	CHECK(preadv(fd, parts, 2, 0) == 10 && preadv2(fd, parts, 2, 0, 0) == 10);
	CHECK(sendfile(copy, fd, &offset, 7) == 7 &&
	      copy_file_range(fd, NULL, copy, NULL, 7, 0) == 7);
	CHECK(!pipe(ends) && splice(fd, NULL, ends[1], NULL, 6, 0) == 6 &&
	      read(ends[0], data, 6) == 6);
	CHECK(!close(fd) && write(fd, data, 1) == -1 && errno == EBADF);
	CHECK(open("missing", O_RDONLY) == -1 && errno == ENOENT);
	CHECK(syscall(SYS_write, copy, data, 0) == 0 && open((char *)ten, O_RDONLY) == -1 &&
	      errno == EFAULT);
	use_stdio();
}

/* Each file gets as many bytes as its name says. */
static void names(void)
{
	int fd = create("1");

	put(fd, 1);
	close(fd);
	CHECK(create("2") == fd);
	put(fd, 2);
	dup2(create("3"), fd);
	put(fd, 3);
	syscall(SYS_close, fd);
	FILE *file = fopen("4", "w");
	put(fileno(file), 4);
	CHECK(freopen("5", "w", file));
	put(fileno(file), 5);
	fclose(file);
	CHECK(syscall(SYS_openat, AT_FDCWD, "6", O_WRONLY | O_CREAT, 0666) == fd);
	put(fd, 2);
	if (!fork()) {
		put(fd, 2);
		_exit(0);
	}
	const int other = create("0");
	// NOLINTBEGIN(clang-analyzer-*fork): shells do the same
	if (!vfork())
		_exit(dup2(other, fd) < 0 || fcntl(fd, F_SETFD, 0));
	// NOLINTEND(clang-analyzer-*fork)
	while (wait(NULL) > 0)
		continue;
	put(fd, 2);
	closefrom(fd);
	closedir(fdopendir(open(".", O_RDONLY)));
	CHECK(syscall(SYS_openat, AT_FDCWD, "7", O_WRONLY | O_CREAT, 0666) == fd);
	put(fd, 7);
	put(STDOUT_FILENO, 8);
}

static void converse(int family, void *address, socklen_t size)
{
	const int server = socket(family, SOCK_STREAM, 0), client = socket(family, SOCK_STREAM, 0);
	struct mmsghdr message = { .msg_hdr = { .msg_iov = parts, .msg_iovlen = 2 } };
	socklen_t room = size;

	CHECK(!bind(server, address, size) && !listen(server, 1) &&
	      !getsockname(server, address, &room));
	CHECK(!connect(client, address, size));
	const int served = accept(server, NULL, NULL);
	CHECK(send(client, data, 10, 0) == 10 && sendmsg(client, &message.msg_hdr, 0) == 10);
	CHECK(sendmmsg(client, &message, 1, 0) == 1 && recv(served, data, ten, MSG_PEEK) == 10);
	CHECK(recv(served, data, ten, MSG_WAITALL) == 10 &&
	      recvmsg(served, &message.msg_hdr, MSG_WAITALL) == 10);
	CHECK(recvmmsg(served, &message, 1, MSG_WAITALL, NULL) == 1);
}

static void sockets(void)
{
	struct sockaddr_in internet = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_un local = { AF_UNIX, "door" };

	converse(AF_INET, &internet, sizeof(internet));
	converse(AF_UNIX, &local, sizeof(local));
	printf("port %d\n", ntohs(internet.sin_port));
}

/* One descriptor is another file in each turn. */
static void late(void)
{
	FILE *early = fopen("early", "w");

	for (int turn = '1'; turn <= '5'; turn++) {
		const char cue[] = { 'g', (char)turn, 0 }, done[] = { 'd', (char)turn, 0 },
			   name[] = { (char)turn, 0 };

		cue_give(done);
		cue_await(cue);
		const int fd = create(name);
		put(fd, turn - '0');
		close(fd);
		putc(turn, early);
		fflush(early);
	}
	fclose(early);
}

static void writes(long count)
{
	const int fd = open("/dev/null", O_WRONLY);

	while (count--)
		put(fd, 64);
}

int main(int count, char **words)
{
	const char *scenario = count > 1 ? words[1] : "";

	if (!strcmp(scenario, "forms"))
		forms();
	else if (!strcmp(scenario, "names"))
		names();
	else if (!strcmp(scenario, "sockets"))
		sockets();
	else if (!strcmp(scenario, "late"))
		late();
	else if (count == 3)
		writes(atol(words[2]));
	else
		return 2;
	return 0;
}
