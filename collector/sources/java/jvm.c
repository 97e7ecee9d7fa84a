#include "config.h"

#include "collector/sources/java/jvm.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/format/java_log.h"
#include "collector/sources/collection.h"

struct error *jvm_prepare_environment(struct collection *collection)
{
	AUTO_FREE char *agent = NULL;

	if (!collection->settings.java || !collection->target.at_exec)
		return NULL;

	struct error *err = install_find(JAVA_AGENT_FILE, &agent);
	if (err)
		return err;
	if (strpbrk(agent, "\"="))
		return error_new("a JVM cannot load %s, as its path has a quote or an equals sign",
				 agent);
	buffer_printf(&collection->environment,
		      "JAVA_TOOL_OPTIONS=\"-agentpath:%s\" -XX:+PreserveFramePointer", agent);
	buffer_append_byte(&collection->environment, 0);
	return NULL;
}

static bool has_mapped(const struct process *process, const char *suffix)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	while (count && !text_ends_with(mappings[count - 1].object->path, suffix))
		count--;
	return count;
}

static bool is_log(const char *file)
{
	return text_starts_with(file, "/memfd:" JAVA_LOG_NAME " ");
}

static int open_log(pid_t pid)
{
	int found;

	if (!procfs_find_descriptor(pid, is_log, &found) || found < 0)
		return -1;

	AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", pid, found);
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

struct jvm *jvm_find(struct process *process)
{
	struct collection *collection = process->collection;

	if (!has_mapped(process, "/libjvm.so"))
		return NULL;

	const int log = open_log(process->pid);
	if (log < 0) {
		collection_message(collection,
				   collection->settings.java ? SEVERITY_WARNING : SEVERITY_NOTE,
				   "no Java frames for process %d: %s", process->pid,
				   has_mapped(process, "/" JAVA_AGENT_FILE)
					   ? "what its agent says cannot be read"
					   : "its JVM was not started under `-j on`");
		return NULL;
	}

	struct jvm *jvm = NEW(struct jvm);
	*jvm = (struct jvm){ .process = process, .log = log, .position = 1 };
	jvm_read(jvm);
	return jvm;
}

void jvm_destroy(struct jvm *jvm)
{
	if (!jvm)
		return;
	close(jvm->log);
	java_methods_deinit(&jvm->methods);
	free(jvm);
}

/* Takes over @code. */
static void declare(struct jvm *jvm, struct java_code *code, uint32_t size, const char *name)
{
	const struct declaration declaration = {
		.origin = DECLARED_IN_OBJECT,
		.address = code->address,
		.size = size,
		.name = name,
		.detail = code,
	};
	const uint64_t serial = declared_load(jvm->process, &declaration);

	if (serial)
		code->serial = serial;
}

struct inlining {
	VECTOR(struct java_call) calls;
	VECTOR(struct java_run) runs;
	VECTOR(uint32_t) path;
};

static void inlining_deinit(struct inlining *inlining)
{
	vector_deinit(&inlining->calls);
	vector_deinit(&inlining->runs);
	vector_deinit(&inlining->path);
}

static bool read_run(struct inlining *inlining, struct cursor *body)
{
	struct java_run run = { .end = cursor_u32(body) };
	const size_t shared = cursor_u16(body);

	if (shared > inlining->path.count)
		return false;
	inlining->path.count = shared;
	run.call = shared ? vector_last(&inlining->path) : 0;
	for (size_t left = cursor_u16(body); left && !body->failed; left--) {
		struct java_call call = { .method = cursor_u64(body), .caller = run.call };

		call.bytecode = cursor_u32(body);
		vector_push(&inlining->calls, call);
		run.call = inlining->calls.count;
		vector_push(&inlining->path, run.call);
	}
	vector_push(&inlining->runs, run);
	return !body->failed && inlining->path.count <= MAX_STACK_DEPTH;
}

static struct java_code *code_create(const struct inlining *inlining)
{
	const size_t calls = inlining->calls.count, runs = inlining->runs.count;
	struct java_code *code = xcalloc(1, sizeof(*code) + calls * sizeof(struct java_call) +
						    runs * sizeof(struct java_run));

	if (calls)
		memcpy(code->calls, inlining->calls.items, calls * sizeof(struct java_call));
	if (runs)
		code->runs = memcpy(code->calls + calls, inlining->runs.items,
				    runs * sizeof(struct java_run));
	code->run_count = runs;
	return code;
}

static bool take_code(struct jvm *jvm, struct cursor body)
{
	AUTO_DEINIT(inlining_deinit) struct inlining inlining = { 0 };
	const uint64_t id = cursor_u64(&body), address = cursor_u64(&body);
	const uint32_t size = cursor_u32(&body);
	struct code start = { .size = MIN(size, (uint32_t)JAVA_PROLOGUE_SIZE) };

	start.bytes = cursor_bytes(&body, start.size);
	while (cursor_left(&body) && !body.failed)
		body.failed = !read_run(&inlining, &body);
	if (body.failed)
		return false;

	const struct java_method *method =
		java_methods_find(&jvm->methods, &jvm->methods.by_id, id);
	AUTO_FREE char *name = method ? java_method_name(&jvm->methods, method) : NULL;
	struct java_code *code = code_create(&inlining);
	code->type = JAVA_COMPILED;
	code->address = address;
	code->method = id;
	code->prologue = hotspot_read_prologue(start);
	declare(jvm, code, size, name ? name : "compiled Java method");
	return true;
}

static enum java_code_type type_of_stub(const char *name)
{
	if (text_equal(name, "Interpreter"))
		return JAVA_INTERPRETER;
	/* Its names in releases 21 and 25. */
	if (text_equal(name, "Cont thaw return barrier") || text_equal(name, "cont_returnBarrier"))
		return JAVA_THAWER;
	return JAVA_SUPPORT;
}

static bool take_stub(struct jvm *jvm, struct cursor body)
{
	const uint64_t address = cursor_u64(&body);
	const uint32_t size = cursor_u32(&body);
	const char *name = cursor_string(&body);

	if (body.failed)
		return false;

	struct java_code *code = NEW(struct java_code);
	code->type = type_of_stub(name);
	code->address = address;
	declare(jvm, code, size, name);
	return true;
}

static bool take_unload(struct jvm *jvm, struct cursor body)
{
	const uint64_t id = cursor_u64(&body), address = cursor_u64(&body);
	const struct java_code *code = declared_detail(jvm->process, address);

	if (code && code->method == id)
		declared_withdraw(jvm->process, address, code->serial);
	return !body.failed;
}

static bool take_record(struct jvm *jvm, uint8_t type, struct cursor body)
{
	switch (type) {
	case JAVA_CLASS:
		return java_methods_add_class(&jvm->methods, body);
	case JAVA_CODE:
		return take_code(jvm, body);
	case JAVA_UNLOAD:
		return take_unload(jvm, body);
	case JAVA_STUB:
		return take_stub(jvm, body);
	default:
		return false;
	}
}

static void give_up(struct jvm *jvm, const char *cause)
{
	jvm->is_cut = true;
	collection_message(jvm->process->collection, SEVERITY_WARNING,
			   "Java methods of process %d have no names from here on: %s",
			   jvm->process->pid, cause);
}

/* The last record may not be whole yet. */
static void take_records(struct jvm *jvm, struct cursor news)
{
	while (!jvm->is_cut) {
		const uint8_t type = cursor_u8(&news);
		const struct cursor body = cursor_slice(&news, cursor_u32(&news));

		if (news.failed)
			return;
		jvm->position += JAVA_RECORD_HEAD_SIZE + cursor_left(&body);
		if (!take_record(jvm, type, body))
			give_up(jvm, "the description of its code is damaged");
	}
}

void jvm_read(struct jvm *jvm)
{
	uint8_t state = JAVA_LOG_WHOLE;
	struct stat file;

	if (jvm->is_cut || fstat(jvm->log, &file))
		return;
	if (pread(jvm->log, &state, 1, 0) == 1 &&
	    (state != JAVA_LOG_WHOLE || file.st_size > JAVA_MAX_LOG_SIZE))
		return give_up(jvm, "the description of its code outgrew 256 MiB, or its memory");
	if ((size_t)file.st_size <= jvm->position)
		return;

	const size_t size = (size_t)file.st_size - jvm->position;
	AUTO_FREE uint8_t *news = xmalloc(size);
	const ssize_t got = pread(jvm->log, news, size, (off_t)jvm->position);
	if (got > 0)
		take_records(jvm, cursor_over(news, (size_t)got));
}

const struct java_code *jvm_code_at(struct jvm *jvm, uint64_t address)
{
	const struct java_code *code = declared_detail(jvm->process, address);

	if (!code) {
		jvm_read(jvm);
		code = declared_detail(jvm->process, address);
	}
	/* Other code may have taken its place unannounced. */
	if (code && jvm->is_cut && code->type == JAVA_COMPILED) {
		declared_withdraw(jvm->process, address, code->serial);
		return NULL;
	}
	return code;
}
