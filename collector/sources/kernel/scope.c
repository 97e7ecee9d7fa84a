#include "config.h"

#include "collector/sources/kernel/scope.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/bpf.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/sources/kernel/rights.h"
#include "collector/sources/procfs.h"

#define EVERY_TASK (-1)

enum {
	MAX_LIST_SIZE = 64 << 20
};

static int open_cgroup(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd < 0 || fstatfs(fd, &system) ||
	    (system.f_type != CGROUP2_SUPER_MAGIC && system.f_type != CGROUP_SUPER_MAGIC))
		return -1;
	return take_fd(&fd);
}

/* perf's controller is in the unified hierarchy, unless one of version 1 has claimed it. */
static char *find_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *found = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
		if ((text_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event")) ||
		    (text_equal(mount->mnt_type, "cgroup2") && !found))
			string_replace(&found, mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return found;
}

struct error *scope_init_cgroup(struct scope *scope, const char *name)
{
	AUTO_FREE char *hierarchy = find_hierarchy();
	AUTO_FREE char *path = xstrdup(name);
	int fd = open_cgroup(path);

	if (fd < 0 && hierarchy && *name) {
		free(path);
		fd = open_cgroup(path = path_join(hierarchy, name + strspn(name, "/")));
	}
	if (fd < 0 && !hierarchy)
		return error_new("'%s' is no cgroup, and no hierarchy of cgroups is mounted", name);
	if (fd < 0)
		return error_new("'%s' is no cgroup, as it stands or under %s", name, hierarchy);
	*scope = (struct scope){ SCOPE_CGROUP, fd, .path = realpath(path, NULL) ?: TAKE(path) };
	return NULL;
}

/* A sample does not tell whose it is, and by the time that it is read its process may be gone. */
struct error *scope_init_uid(struct scope *scope, uid_t uid)
{
	const struct bpf_insn program[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_uid_gid },
		/* Keep the low half, which is the uid. */
		{ .code = BPF_ALU | BPF_MOV | BPF_X, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_0 },
		{ .code = BPF_ALU | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2, .imm = (int32_t)uid },
		{ .code = BPF_ALU | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 0 },
		{ .code = BPF_JMP | BPF_JNE | BPF_X, BPF_REG_1, BPF_REG_2, .off = 1 },
		{ .code = BPF_ALU | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (uintptr_t) "";
	strcpy(attr.prog_name, "dwell_uid");

	const int fd = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	if (fd < 0)
		return error_from_errno(errno,
					"cannot load the BPF program that chooses a user's "
					"samples (it takes root, or CAP_BPF and CAP_PERFMON)");
	*scope = (struct scope){ SCOPE_UID, fd, .uid = uid };
	return NULL;
}

void scope_deinit(struct scope *scope)
{
	if (scope->kind != SCOPE_MACHINE)
		close(scope->fd);
	free(scope->path);
	*scope = (struct scope){ 0 };
}

char *scope_describe(const struct scope *scope)
{
	if (scope->kind == SCOPE_CGROUP)
		return xasprintf("cgroup %s", scope->path);
	return scope->kind == SCOPE_UID ? xasprintf("uid %u", scope->uid)
					: xstrdup("the whole machine");
}

bool scope_renew(struct scope *scope)
{
	struct stat held, named;

	if (scope->kind != SCOPE_CGROUP || stat(scope->path, &named) || fstat(scope->fd, &held) ||
	    held.st_ino == named.st_ino)
		return false;

	const int fd = open_cgroup(scope->path);
	if (fd < 0)
		return false;
	close(scope->fd);
	scope->fd = fd;
	return true;
}

struct error *scope_open_event(const struct scope *scope, struct perf_event_attr *attr,
			       uint32_t cpu, int *ret)
{
	const bool is_cgroup = scope->kind == SCOPE_CGROUP;
	AUTO_CLOSE int fd =
		(int)syscall(SYS_perf_event_open, attr, is_cgroup ? scope->fd : EVERY_TASK, cpu, -1,
			     PERF_FLAG_FD_CLOEXEC | (is_cgroup ? PERF_FLAG_PID_CGROUP : 0));

	if (fd < 0 && errno == EACCES)
		return kernel_rights_denied(true);
	if (fd < 0 && is_cgroup && (errno == ENOENT || errno == EBADF))
		return error_new(
			"it is not under the perf_event controller (in version 2, enable any controller in the root's cgroup.subtree_control)");
	if (fd < 0 || (scope->kind == SCOPE_UID && attr->sample_period &&
		       ioctl(fd, PERF_EVENT_IOC_SET_BPF, scope->fd)))
		return error_from_errno(errno, "cannot sample CPU %u", cpu);
	*ret = take_fd(&fd);
	return NULL;
}

bool scope_may_hold(const struct scope *scope, pid_t pid)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	uint64_t uid;

	return scope->kind != SCOPE_UID || !procfs_read(pid, 0, "status", &status) ||
	       !procfs_value(buffer_string(&status), "Uid", &uid) || uid == scope->uid;
}

static void list_members(const char *cgroup, struct map *pids)
{
	AUTO_FREE char *path = path_join(cgroup, "cgroup.procs");
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	uint64_t pid;

	error_destroy(file_read(path, MAX_LIST_SIZE, &text));
	for (char *rest = buffer_string(&text); rest;)
		if (text_to_unsigned(strsep(&rest, "\n"), INT32_MAX, &pid) && pid)
			map_insert(pids, pid);
}

static void list_cgroup(const struct scope *scope, struct map *pids)
{
	FTS *tree = fts_open((char *[]){ scope->path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info == FTS_D)
			list_members(entry->fts_path, pids);
	fts_close(tree);
}

static void list_machine(const struct scope *scope, struct map *pids)
{
	DIR *listing = opendir("/proc");
	uint64_t pid;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (text_to_unsigned(entry->d_name, INT32_MAX, &pid) &&
		    scope_may_hold(scope, (pid_t)pid))
			map_insert(pids, pid);
	closedir(listing);
}

void scope_list(const struct scope *scope, struct map *pids)
{
	(scope->kind == SCOPE_CGROUP ? list_cgroup : list_machine)(scope, pids);
}
