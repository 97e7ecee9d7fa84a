/* mute_client SOCKET COUNT COMMAND...: connects, says nothing, and runs the command meanwhile. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (argc < 4)
		return 2;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	for (long count = strtol(argv[2], NULL, 10); count > 0; count--)
		if (connect(socket(AF_UNIX, SOCK_SEQPACKET, 0), (struct sockaddr *)&address,
			    sizeof(address))) {
			perror(argv[1]);
			return 1;
		}
	execvp(argv[3], argv + 3);
	return 1;
}
