#include "config.h"

#include "collector/sources/trace/heap_owners.h"

#include <fnmatch.h>

enum frame_role {
	FRAME_NOT_SEEN,
	FRAME_OF_PROGRAM,
	FRAME_OF_LIBRARY, /* of a runtime library, which may hand the block to its caller */
	FRAME_MAY_KEEP,	  /* nameless, and next to a keeper, which may have jumped to it */
	FRAME_CACHES, /* returns the block that it allocates itself, and keeps those of its callees
		       */
	FRAME_KEEPS,
};

/* Functions of glibc that return no block, so that the program could never free theirs. */
static const char *const keepers[] = {
	"_IO_default_doallocate",
	"_IO_file_doallocate",
	"_IO_wfile_doallocate",
	"_IO_wdoallocbuf",
	"__cxa_atexit",
	"__cxa_at_quick_exit",
	"__cxa_thread_atexit_impl",
	"__register_atfork",
	"on_exit",
	"__nss_database_get",
	"__nss_lookup_function",
	"__res_init",
	"__resolv_context_get",
	"setlocale",
	"btowc",
	"mbrtowc",
	"mbsrtowcs",
	"wcrtomb",
	"wcsrtombs",
	"wctob",
	"bindtextdomain",
	"bind_textdomain_codeset",
	"dcgettext",
	"textdomain",
	"ctime",
	"gmtime",
	"localtime",
	"mktime",
	"tzset",
	"getgrent",
	"getgrgid",
	"getgrnam",
	"getpwent",
	"getpwnam",
	"getpwuid",
	"gethostbyaddr",
	"gethostbyname",
	"getprotobyname",
	"getservbyname",
	"getservbyport",
	"putenv",
	"setenv",
	"dlerror",
	"strerror_l",
	"strsignal",
	"ttyname",
	"pthread_create",
	"pthread_setspecific",
	NULL,
};

static const char *const cachers[] = { "newlocale", NULL };

void heap_owners_deinit(struct heap_owners *owners)
{
	vector_deinit(&owners->by_stack);
	vector_deinit(&owners->by_frame);
	exports_deinit(&owners->exports);
}

static const struct object *object_with_id(const struct process *process, uint32_t id)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	for (size_t i = 0; i < count; i++) {
		const struct map_entry *entry =
			map_find(&process->object_ids, mappings[i].object->index);

		if (entry && entry->value == id)
			return mappings[i].object;
	}
	return NULL;
}

static bool is_named(const struct object *object, const char *pattern)
{
	return !fnmatch(pattern, object->path, FNM_EXTMATCH);
}

static enum frame_role role_in_libc(struct heap_owners *owners, const struct object *libc,
				    uint64_t function)
{
	if (exports_is_near(&owners->exports, libc, function, cachers) &&
	    exports_starts_at(&owners->exports, libc, function))
		return FRAME_CACHES;
	if (!exports_is_near(&owners->exports, libc, function, keepers))
		return FRAME_OF_LIBRARY;
	return exports_starts_at(&owners->exports, libc, function) ? FRAME_KEEPS : FRAME_MAY_KEEP;
}

static enum frame_role find_role(struct heap_owners *owners, const struct process *process,
				 uint32_t object_id, uint64_t function)
{
	const struct object *object = object_with_id(process, object_id);

	if (!object || object->type != OBJECT_ELF)
		return FRAME_OF_PROGRAM;
	if (is_named(object, "*/ld-@(linux*|2.+([0-9])).so*([.0-9])"))
		return FRAME_KEEPS;
	if (is_named(object, "*/lib@(stdc++|c++|c++abi|gcc_s|tcmalloc*|jemalloc).so*([.0-9])"))
		return FRAME_OF_LIBRARY;
	if (!is_named(object, "*/libc?(-2.+([0-9])).so*([.0-9])"))
		return FRAME_OF_PROGRAM;
	return role_in_libc(owners, object, function);
}

/* The first frame that decides, from the caller of the allocating function outwards. */
enum heap_owner heap_owners_learn(struct heap_owners *owners, struct process *process,
				  stack_id stack)
{
	const struct stack_table *table = writer_stacks(process->writer);
	enum frame_role role = FRAME_OF_LIBRARY, entry = role;

	vector_extend(&owners->by_frame, table->frames.count);
	for (stack_id at = stack_table_top(table, stack).parent;
	     at && role != FRAME_OF_PROGRAM && role != FRAME_KEEPS;
	     at = stack_table_top(table, at).parent) {
		const frame_id frame = stack_table_top(table, at).frame;
		uint8_t *known = &owners->by_frame.items[frame];

		if (*known == FRAME_NOT_SEEN)
			*known = find_role(owners, process, table->frames.items[frame].object,
					   process->functions.items[frame]);
		entry = role;
		role = *known == FRAME_CACHES && at != stack_table_top(table, stack).parent
			       ? FRAME_KEEPS
			       : *known;
	}

	const enum heap_owner owner =
		role == FRAME_KEEPS || (role == FRAME_OF_PROGRAM && entry == FRAME_MAY_KEEP)
			? HEAP_OWNER_RUNTIME
			: HEAP_OWNER_PROGRAM;
	vector_extend(&owners->by_stack, (size_t)stack + 1);
	owners->by_stack.items[stack] = (uint8_t)(owner + 1);
	return owner;
}
