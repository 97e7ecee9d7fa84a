#include "config.h"

#include "viewer/symbols/clones.h"

#include "collector/base/text.h"

#define FORTRAN_MASTER "master."

static const char *const clone_words[] = { "cold",	  "part",    "isra",
					   "constprop",	  "clone",   "localalias",
					   "specialized", "argprom", NULL };
/* Link-time optimisation renames statics with these. Two of one name are two functions. */
static const char *const private_words[] = { "lto_priv", "llvm", "__uniq", NULL };

/* The length of @name up to a version or the first `.word`. Rust writes `::` as two dots. */
static size_t length_before(const char *name, const char *const *words)
{
	const size_t length = strcspn(name, "@");

	for (size_t i = 1; i < length; i++) {
		if (name[i] != '.' || name[i - 1] == '.')
			continue;
		const size_t size = strcspn(name + i + 1, ".@");
		for (const char *const *word = words; *word; word++)
			if (strlen(*word) == size && text_starts_with(name + i + 1, *word))
				return i;
	}
	return length;
}

/* gfortran puts the code of all of a procedure's entry points into `master.0.procedure_`. */
static const char *skip_master(const char *symbol)
{
	if (!text_starts_with(symbol, FORTRAN_MASTER))
		return symbol;
	const char *number = symbol + strlen(FORTRAN_MASTER);
	const char *end = number + strspn(number, "0123456789");
	return end > number && *end == '.' && text_ends_with(end, "_") ? end + 1 : symbol;
}

bool clone_is_part(const char *symbol)
{
	return strstr(symbol, ".part.") || skip_master(symbol) != symbol;
}

const char *clone_source_name(const char *symbol, size_t *ret_length)
{
	const char *name = skip_master(symbol);

	*ret_length = MIN(length_before(name, clone_words), length_before(name, private_words));
	return name;
}

static bool is_clone(const char *symbol)
{
	return symbol[length_before(symbol, clone_words)] == '.' || skip_master(symbol) != symbol;
}

static uint64_t key_of(const char *symbol, uint32_t unit)
{
	const char *name = skip_master(symbol);

	return hash_next(hash_bytes(name, length_before(name, clone_words)) + unit);
}

/* A C++ name says whether it is the same function in every file. */
static bool is_external_cpp(const char *name)
{
	return text_starts_with(name, "_Z") && !text_starts_with(name, "_ZL") &&
	       !text_starts_with(name, "_ZZ") && !strstr(name, "_GLOBAL__N_");
}

static void offer(struct clones *clones, struct code_range *symbol, uint32_t unit)
{
	struct map_entry *entry = map_insert(&clones->originals, key_of(symbol->name, unit));
	const struct code_range *known = entry->pointer;

	/* Where only clones are left, the first that is not cold stands for them all. */
	if (!known ||
	    (is_clone(known->name) && (!is_clone(symbol->name) || strstr(known->name, ".cold"))))
		entry->pointer = symbol;
}

static void index_symbols(struct clones *clones, const code_ranges *symbols)
{
	vector_for_each (symbol, symbols) {
		offer(clones, symbol, symbol->unit);
		if (symbol->unit && is_clone(symbol->name) && is_external_cpp(symbol->name))
			offer(clones, symbol, 0);
	}
}

/*
 * The clone of a global function is a static one, like that of a static namesake in another file.
 * Linkers keep a file's code together, so no other file's statics lie between the true pair.
 */
static bool is_from_same_file(const struct code_range *clone, const struct code_range *global)
{
	for (const struct code_range *next = MIN(clone, global); next < MAX(clone, global); next++)
		if (next->unit && next->unit != clone->unit)
			return false;
	return true;
}

const struct code_range *clones_original(struct clones *clones, const code_ranges *symbols,
					 const struct code_range *symbol)
{
	if (!is_clone(symbol->name))
		return symbol;
	if (!clones->originals.count)
		index_symbols(clones, symbols);
	const struct code_range *local =
		map_get(&clones->originals, key_of(symbol->name, symbol->unit));
	const struct code_range *global = map_get(&clones->originals, key_of(symbol->name, 0));
	const bool is_global = global && is_clone(local->name) &&
			       (strstr(local->name, ".cold") || is_external_cpp(local->name) ||
				is_from_same_file(local, global));
	return code_ranges_before(symbols, (is_global ? global : local)->start);
}

void clones_deinit(struct clones *clones)
{
	map_deinit(&clones->originals);
}
