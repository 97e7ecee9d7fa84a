#include "config.h"

#include "viewer/listing/remarks.h"

#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>
#include <zlib.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	MAX_RECORD_MIB = 1024,
	READ_SIZE = 1 << 16,
	/* A compiler that also links may close its record after the linker has finished. */
	LINK_SLACK_SECONDS = 2,
};

static const struct format {
	const char *suffix;
	struct error *(*read)(struct remarks *remarks, struct buffer *text);
} formats[] = {
	{ ".opt-record.json.gz", remarks_read_gcc_record },
	{ ".opt.yaml", remarks_read_clang },
	{ ".optinfo", remarks_read_gcc_text },
};

static const struct {
	enum remark_class class;
	const char *words[8];
} topics[] = {
	{ REMARK_INLINE, { "inlin" } },
	{ REMARK_LOOP, { "loop", "vec", "unroll", "slp", "licm" } },
	{ REMARK_PARALLEL, { "openmp", "omp_", "parloops", "paralleliz" } },
	{ REMARK_PIPE, { "pipelin", "sms", "sched" } },
	{ REMARK_MEMOPS, { "gvn", "licm", "dse", "memcpy", "memset", "prefetch", "ldist" } },
	{ REMARK_FRONT_END, { "annotation", "transform-warning" } },
	{ REMARK_CODEGEN, { "regalloc", "prologepilog", "isel", "machine", "rtl" } },
	{ REMARK_CONTROL_FLOW, { "tailc", "thread", "cfg", "unswitch", "devirt", "hotcold" } },
};

/* Compilers name a file as their command line did, from a folder that they do not record. */
static bool is_about_source(const struct remarks *remarks, const char *file)
{
	if (!text_equal(path_base(file), path_base(remarks->source)))
		return false;
	AUTO_FREE char *tidy = source_path_tidy(file);
	const char *tail = tidy;

	while (text_starts_with(tail, "../"))
		tail += strlen("../");
	AUTO_FREE char *ending = xasprintf("/%s", tail);
	return text_equal(remarks->source, tail) || text_ends_with(remarks->source, ending);
}

/* The length of the template arguments at @text, as in ` [with T = int]`; or 0. */
static size_t template_arguments(const char *text)
{
	size_t depth = 0;

	if (!text_starts_with(text, " [with "))
		return 0;
	for (size_t i = 1; text[i]; i++) {
		depth += text[i] == '[';
		if (text[i] == ']' && !--depth)
			return i + 1;
	}
	return 0;
}

/* The first line, without those and the numbers that GCC puts after functions: `main/12`. */
static char *tidy_text(const char *text, bool was_done)
{
	struct buffer tidy = { 0 };

	buffer_append_string(&tidy, was_done ? "Optimized: " : "Missed: ");
	for (const char *at = text; *at && !(*at == '\n' && at[1] != ' '); at++) {
		const char last = (char)tidy.data[tidy.size - 1];
		const size_t arguments = template_arguments(at);

		if (arguments)
			at += arguments - 1;
		else if (*at == '/' && isdigit((uint8_t)at[1]) && last != ' ' &&
			 strchr(" .,-\n", at[1 + strspn(at + 1, "0123456789")]))
			at += strspn(at + 1, "0123456789");
		else if (!isspace((uint8_t)*at))
			buffer_append_byte(&tidy, *at);
		else if (last != ' ')
			buffer_append_byte(&tidy, ' ');
	}
	tidy.size -= tidy.data[tidy.size - 1] == ' ';
	return buffer_take_string(&tidy);
}

void remarks_add(struct remarks *remarks, struct source_line place, bool was_done,
		 const char *topic, const char *text)
{
	text += strspn(text, " \t\n");
	if (!*text || !place.file || !place.line || !is_about_source(remarks, place.file))
		return;
	AUTO_FREE char *tidy = tidy_text(text, was_done);
	const uint64_t key[] = { hash_bytes(tidy, strlen(tidy)), place.line };
	unsigned classes = was_done ? REMARK_BASIC : REMARK_QUERY;

	if (map_insert(&remarks->seen, hash_bytes(key, sizeof(key)))->value++)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		for (const char *const *word = topics[i].words; *word; word++)
			if (strcasestr(topic, *word))
				classes |= topics[i].class;
	vector_push(&remarks->list,
		    (struct remark){ place.line, classes, remarks->list.count, TAKE(tidy) });
}

/* zlib passes a file that is not compressed through. */
static struct error *read_record(const char *path, struct buffer *text)
{
	gzFile file = gzopen(path, "rbe");
	int count = 0;

	if (!file)
		return error_from_errno(errno, "cannot open it");
	while (text->size <= (size_t)MAX_RECORD_MIB << 20 &&
	       (count = gzread(file, buffer_reserve(text, READ_SIZE), READ_SIZE)) > 0)
		text->size += count;
	const int status = gzclose(file);
	if (count > 0)
		return error_new("it is larger than the limit of %d MiB", MAX_RECORD_MIB);
	return count < 0 || status != Z_OK ? error_new("it is damaged or cut short") : NULL;
}

static uint64_t time_of(const struct stat *status)
{
	return status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

struct search {
	const struct remark_query *query;
	struct remarks *remarks;
	struct map stems, visited;
};

static bool is_first_visit(struct search *search, const struct stat *status)
{
	const uint64_t key[] = { status->st_dev, status->st_ino };

	return !map_insert(&search->visited, hash_bytes(key, sizeof(key)))->value++;
}

static void try_record(struct search *search, const char *path, const struct format *format)
{
	const struct remark_query *query = search->query;
	struct remarks *remarks = search->remarks;
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	struct stat status, source;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !is_first_visit(search, &status))
		return;
	AUTO(error_destroy) struct error *err = read_record(path, &text);
	const size_t before = remarks->list.count;
	if (err || (err = format->read(remarks, &text)))
		vector_push(&remarks->warnings,
			    xasprintf("commentary is missing from %s: %s", path, err->message));
	else if (remarks->list.count > before &&
		 (time_of(&status) > query->object->mtime + LINK_SLACK_SECONDS * NS_PER_SECOND ||
		  (query->found_at && !stat(query->found_at, &source) &&
		   time_of(&source) > time_of(&status))))
		vector_push(&remarks->warnings,
			    xasprintf("the commentary in %s may be from another build", path));
}

static void search_folder(struct search *search, const char *folder)
{
	struct dirent **names;
	struct stat status;

	if (stat(folder, &status) || !is_first_visit(search, &status))
		return;
	const int count = scandir(folder, &names, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		const char *name = names[i]->d_name;

		for (const struct format *format = formats; format < formats + ARRAY_SIZE(formats);
		     format++) {
			if (!text_ends_with(name, format->suffix) ||
			    !map_find(&search->stems,
				      hash_bytes(name, strlen(name) - strlen(format->suffix))))
				continue;
			AUTO_FREE char *path = path_join(folder, name);
			try_record(search, path, format);
		}
		free(names[i]);
	}
	if (count >= 0)
		free(names);
}

static void search_beside(struct search *search, const char *path)
{
	AUTO_FREE char *folder = path_directory(path);

	search_folder(search, folder);
}

/* For x.c in `prog`: x.c, x, prog-x.c and prog-x. GCC leaves out the `.out` of a.out. */
static void add_stems(struct search *search, const char *source)
{
	const char *object = path_base(search->query->object->path);
	AUTO_FREE char *both =
		xasprintf("%s-%s", text_equal(object, "a.out") ? "a" : object, path_base(source));
	const char *const names[] = { path_base(source), both, object };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *dot = strrchr(names[i], '.');

		map_insert(&search->stems, hash_bytes(names[i], strlen(names[i])));
		if (dot)
			map_insert(&search->stems, hash_bytes(names[i], dot - names[i]));
	}
}

static int by_line(const void *left, const void *right)
{
	const struct remark *a = left, *b = right;

	return COMPARE(a->line, b->line) ?: COMPARE(a->order, b->order);
}

void remarks_find(const struct remark_query *query, struct remarks *ret)
{
	struct search search = { .query = query, .remarks = ret };

	ret->source = query->source;
	add_stems(&search, query->source);
	vector_for_each (unit, &query->units)
		add_stems(&search, *unit);
	/* The first folder with remarks wins, as later ones may hold those of other builds. */
	search_beside(&search, query->object->path);
	if (!ret->list.count)
		search_beside(&search, query->found_at ?: query->source);
	vector_for_each (folder, query->folders)
		if (!ret->list.count)
			search_folder(&search, *folder);
	map_deinit(&search.stems);
	map_deinit(&search.visited);
	vector_sort(&ret->list, by_line);
	for (size_t i = ret->list.count; i-- > 0;)
		map_insert(&ret->by_line, ret->list.items[i].line)->value = i;
}

void remarks_deinit(struct remarks *remarks)
{
	vector_for_each (remark, &remarks->list)
		free(remark->text);
	vector_deinit(&remarks->list);
	vector_for_each (warning, &remarks->warnings)
		free(*warning);
	vector_deinit(&remarks->warnings);
	map_deinit(&remarks->by_line);
	map_deinit(&remarks->seen);
	free(TAKE(remarks->compiler));
}
