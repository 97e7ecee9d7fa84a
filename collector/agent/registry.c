#include "config.h"

#include "collector/agent/registry.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "collector/base/text.h"

#define FOLDER_FORMAT "/tmp/dwell-%u"
#define SOCKET_FLAGS (SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC)

static struct sockaddr_un address_of(const struct registered_agent *agent)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), FOLDER_FORMAT "/%d.%d", agent->uid,
		 agent->target, agent->agent);
	return address;
}

/* /tmp is sticky, so a folder that passes cannot be swapped by another user afterwards. */
static struct error *check_folder(const char *path, uid_t uid)
{
	struct stat status;

	if (lstat(path, &status))
		return error_from_errno(errno, "cannot use %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_new("%s is %s", path,
				 S_ISLNK(status.st_mode) ? "a symbolic link" : "not a folder");
	if (status.st_uid != uid)
		return error_new("%s belongs to user %u", path, status.st_uid);
	if (status.st_mode & (S_IRWXG | S_IRWXO))
		return error_new("%s is open to other users: its mode must be 700", path);
	return NULL;
}

struct error *registry_connect(const struct registered_agent *agent, int *ret)
{
	const struct sockaddr_un address = address_of(agent);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCKET_FLAGS, 0);
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof(address)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return error_from_errno(errno, "cannot reach the agent, process %d", agent->agent);
	if (peer.uid != agent->uid || peer.pid != agent->agent)
		return error_new("%s belongs to another user or pid namespace", address.sun_path);
	*ret = take_fd(&fd);
	return NULL;
}

static bool parse_name(const char *name, struct registered_agent *ret)
{
	AUTO_FREE char *copy = xstrdup(name);
	char *rest = copy;
	uint64_t target, agent;

	if (!text_to_unsigned(strsep(&rest, "."), INT_MAX, &target) || !rest ||
	    !text_to_unsigned(rest, INT_MAX, &agent) || !agent)
		return false;
	ret->target = (pid_t)target;
	ret->agent = (pid_t)agent;
	return true;
}

/* An agent that lives may be between bind and listen, so its socket stays. */
static bool is_listening(const struct registered_agent *agent)
{
	AUTO_CLOSE int fd = -1;
	AUTO(error_destroy) struct error *err = registry_connect(agent, &fd);

	if (err && err->errnum == ECONNREFUSED && kill(agent->agent, 0))
		unlink(address_of(agent).sun_path);
	return !err || err->errnum == EAGAIN;
}

struct error *registry_list(uid_t uid, agent_list *list)
{
	AUTO_FREE char *path = xasprintf(FOLDER_FORMAT, uid);
	AUTO(error_destroy) struct error *err = check_folder(path, uid);

	if (err)
		return err->errnum == ENOENT ? NULL : TAKE(err);

	DIR *folder = opendir(path);
	if (!folder)
		return error_from_errno(errno, "cannot read %s", path);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		struct registered_agent agent = { .uid = uid };

		if (parse_name(entry->d_name, &agent) && is_listening(&agent))
			vector_push(list, agent);
	}
	closedir(folder);
	return NULL;
}

static struct sockaddr_un own_address(pid_t target)
{
	return address_of(&(struct registered_agent){ target, getpid(), geteuid() });
}

/* Whatever the umask, what we create is ours alone to use. */
static struct error *listen_privately(pid_t target, int *ret_listener)
{
	const struct sockaddr_un address = own_address(target);
	AUTO_FREE char *path = xasprintf(FOLDER_FORMAT, geteuid());
	agent_list others = { 0 };

	if (mkdir(path, S_IRWXU) && errno != EEXIST)
		return error_from_errno(errno, "cannot create %s", path);

	struct error *err = registry_list(geteuid(), &others);
	vector_deinit(&others);
	if (err)
		return err;

	AUTO_CLOSE int fd = socket(AF_UNIX, SOCKET_FLAGS, 0);
	unlink(address.sun_path);
	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)) ||
	    listen(fd, SOMAXCONN))
		return error_from_errno(errno, "cannot listen at %s", address.sun_path);
	*ret_listener = take_fd(&fd);
	return NULL;
}

struct error *registry_join(pid_t target, int *ret_listener)
{
	const mode_t mask = umask(S_IRWXG | S_IRWXO);
	struct error *err = listen_privately(target, ret_listener);

	umask(mask);
	return err;
}

void registry_leave(pid_t target)
{
	unlink(own_address(target).sun_path);
}
