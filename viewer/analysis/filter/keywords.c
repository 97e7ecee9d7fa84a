#include "config.h"

#include "viewer/analysis/filter/keywords.h"

#include <ctype.h>
#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/filter/call_paths.h"
#include "viewer/analysis/filter/criteria.h"

enum {
	MAX_NAME_LENGTH = 255
};

const struct keyword keywords[] = {
	{ "THRID", "Thread number, from 1", KEYWORD_OPERATION, OP_THREAD },
	{ "LWPID", "The kernel's id of the thread", KEYWORD_OPERATION, OP_LWP },
	{ "CPUID", "CPU number, from 0", KEYWORD_OPERATION, OP_CPU },
	{ "PID", "Process id", KEYWORD_OPERATION, OP_PID },
	{ "EXPID", "Experiment number, from 1", KEYWORD_OPERATION, OP_EXPERIMENT },
	{ "RANK", "MPI rank, or -1", KEYWORD_OPERATION, OP_RANK },
	{ "SAMPLE", "Sample number, from 1", KEYWORD_OPERATION, OP_SAMPLE },
	{ "TSTAMP", "Nanoseconds since the experiment began", KEYWORD_OPERATION, OP_TIME },
	{ "VIRTPC", "Address of the instruction in its load object", KEYWORD_OPERATION,
	  OP_ADDRESS },
	{ "PHYSPC", "Its physical address, which is never known: -1", KEYWORD_CONSTANT,
	  UNKNOWN_VALUE },
	{ "OMPREGION", "OpenMP parallel region, from 1; 0 outside all", KEYWORD_OPERATION,
	  OP_OPENMP_REGION },
	{ "OMPTASK", "OpenMP task construct, from 1; 0 outside all", KEYWORD_OPERATION,
	  OP_OPENMP_TASK },
	{ "NTICK", "EVT_TIME in clock intervals, rounded", KEYWORD_TICKS, 0 },
	{ "LEAF", "The innermost function", KEYWORD_LEAF, 0 },
	{ "USTACK", "The functions of the stack, outermost first", KEYWORD_STACK, 0 },
	{ "XSTACK", "The same as USTACK", KEYWORD_STACK, 0 },
	{ "MSTACK", "The same as USTACK", KEYWORD_STACK, 0 },
	{ "STACK", "The same as USTACK", KEYWORD_STACK, 0 },
	{ "FNAME", "FNAME(\"regex\"): the functions whose whole name matches", KEYWORD_FUNCTIONS,
	  TRAIT_NAME },
	{ "ONAME", "ONAME(\"regex\"): the functions of the load objects that match",
	  KEYWORD_FUNCTIONS, TRAIT_OBJECT },
	{ "DOBJ", "The data object, its type and its member", KEYWORD_DATA, 0 },
	{ "DNAME", "DNAME(\"regex\"): those whose whole name matches", KEYWORD_DNAME, 0 },
	{ "LABEL", "LABEL(\"text\"): during a label of any spelling", KEYWORD_LABEL, 0 },
	{ "TEXTID", "TEXTID(\"text\"): the value of IOFILE for that name", KEYWORD_TEXT, 0 },
	{ "NAMEID", "NAMEID(\"text\"): in an epoch, the PID of all processes of that name",
	  KEYWORD_NAME, 0 },
	{ "TRUE", NULL, KEYWORD_CONSTANT, 1 },
	{ "FALSE", NULL, KEYWORD_CONSTANT, 0 },
	{ "IN", NULL, KEYWORD_OPERATOR, 0 },
	{ "SOME", NULL, KEYWORD_OPERATOR, 0 },
	{ "ORDERED", NULL, KEYWORD_OPERATOR, 0 },
	{ 0 },
};

const struct keyword *keyword_find(const char *name)
{
	for (const struct keyword *keyword = keywords; keyword->name; keyword++)
		if (strcasecmp(keyword->name, name) == 0)
			return keyword;
	return NULL;
}

const char *keyword_needs(const char *name)
{
	static const struct {
		const char *data, *names[6];
	} kinds[] = {
		{ "memory address", { "VADDR", "PADDR", "DOBJ", "DNAME" } },
		{ "heap tracing", { "HTYPE", "HSIZE", "HVADDR", "HLEAKED" } },
		{ "synchronization tracing", { "SOBJ", "SRQST" } },
		{ "MPI tracing", { "MPICALL", "MPIBYTES", "MPIPEER", "MPITAG" } },
		{ "race detection", { "RTYPE", "RADDR", "RSIZE" } },
		{ "OpenMP", { "OMPSTATE" } },
		{ "I/O tracing", { "IOTYPE", "IOFD", "IONBYTE" } },
		{ "system call tracing", { "SYSCALL", "SYSRESULT", "SYSERRNO", "SYSSTATUS" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (const char *const *known = kinds[i].names; *known; known++)
			if (strcasecmp(*known, name) == 0)
				return kinds[i].data;
	return NULL;
}

const struct field *keyword_find_field(const struct session *session, const char *name)
{
	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			vector_for_each (field, &kind->fields)
				if (strcasecmp(field->name, name) == 0)
					return field;
	return NULL;
}

int64_t keyword_value_of(const struct field *field, const char *name)
{
	for (size_t value = 0; field && value < field->value_names.count; value++)
		if (strcasecmp(field->value_names.items[value], name) == 0)
			return (int64_t)value;
	return UNKNOWN_VALUE;
}

static int64_t value_in_kind(const struct kind *kind, const char *name)
{
	vector_for_each (field, &kind->fields)
		if (field->value_names.count <= FIELD_MAX_CLASSES &&
		    keyword_value_of(field, name) != UNKNOWN_VALUE)
			return keyword_value_of(field, name);
	return UNKNOWN_VALUE;
}

int64_t keyword_find_value(const struct session *session, const char *name)
{
	vector_for_each (experiment, &session->experiments) {
		vector_for_each (kind, &(*experiment)->kinds) {
			const int64_t value = value_in_kind(kind, name);

			if (value != UNKNOWN_VALUE)
				return value;
		}
	}
	return UNKNOWN_VALUE;
}

static int64_t text_in_kind(const struct kind *kind, const char *text)
{
	vector_for_each (field, &kind->fields)
		map_for_each (entry, &field->value_texts)
			if (text_equal(entry->pointer, text))
				return (int64_t)entry->key;
	return UNKNOWN_VALUE;
}

int64_t keyword_find_text(const struct session *session, const char *text)
{
	int64_t value = UNKNOWN_VALUE;

	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			value = value == UNKNOWN_VALUE ? text_in_kind(kind, text) : value;
	return value;
}

size_t keyword_length(const char *text)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]) ||
	       (length && (isdigit((unsigned char)text[length]) || text[length] == '_')))
		length++;
	return length;
}

struct error *keyword_check_new(const struct session *session, const char *name)
{
	if (strlen(name) > MAX_NAME_LENGTH)
		return error_new("a name is limited to %d characters", MAX_NAME_LENGTH);
	AUTO_FREE char *printable = text_printable(name);
	if (!*name || name[keyword_length(name)])
		return error_new("'%s' is not a name: give a letter, then letters, digits or _",
				 printable);
	if (keyword_find(name) || keyword_needs(name) || keyword_find_field(session, name) ||
	    keyword_find_value(session, name) != UNKNOWN_VALUE ||
	    criteria_find_index(session, name) || memory_type_find(session, name))
		return error_new("%s already has a meaning in filters; choose another name", name);
	return NULL;
}
