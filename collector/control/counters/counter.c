#include "config.h"

#include "collector/control/counters/counter.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "collector/base/text.h"
#include "collector/control/counters/names.h"
#include "collector/control/counters/pfm.h"
#include "collector/control/counters/pmu.h"

#define LONGEST_INTERVAL (UINT64_C(1) << 48)
#define DIGITS "0123456789"

enum {
	USUAL_INTERVAL = 100003,
	/* Below these the target would do little but take interrupts. */
	SHORTEST_HARDWARE_INTERVAL = 100,
	SHORTEST_CYCLE_INTERVAL = 10000,
	/* The kernel would use this one in silence. */
	SHORTEST_CLOCK_INTERVAL = 10000,
	SUFFIX_ROOM = 24,
};

/* The fields of an x86 event selector, by Studio's names. */
static const struct {
	const char *name;
	unsigned shift;
	uint64_t most;
} selector_fields[] = {
	{ "umask", 8, 0xff },
	{ "edge", 18, 1 },
	{ "inv", 23, 1 },
	{ "cmask", 24, 0xff },
};

static bool is_made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static bool is_rate(const char *word)
{
	static const char *const rates[] = { "on", "auto", "hi", "high", "lo", "low" };

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		if (text_equal(word, rates[i]))
			return true;
	return false;
}

static bool is_interval(const char *word)
{
	return !*word || is_rate(word) || isdigit((unsigned char)word[*word == '-']);
}

static uint64_t prime_from(uint64_t number)
{
	for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0) {
			number++;
			divisor = 1;
		}
	return MAX(number, 1);
}

static uint64_t shortest_interval(const struct counter *counter, uint64_t usual)
{
	if (counter_is_software(counter))
		return counter_is_clock(counter) ? SHORTEST_CLOCK_INTERVAL : 1;
	return usual >= known_counter_named(COUNTER_CYCLES)->interval ? SHORTEST_CYCLE_INTERVAL
								      : SHORTEST_HARDWARE_INTERVAL;
}

static struct error *set_interval(struct counter *counter, const char *word)
{
	const struct known_counter *known = known_counter_coded(&counter->code);
	const uint64_t usual = known ? known->interval : USUAL_INTERVAL;
	const uint64_t shortest = shortest_interval(counter, usual);

	if (!*word || is_rate(word))
		counter->interval = *word == 'h'   ? prime_from(usual / 10)
				    : *word == 'l' ? prime_from(usual * 10)
						   : usual;
	else if (!pmu_parse_number(word, &counter->interval) || counter->interval < shortest ||
		 counter->interval > LONGEST_INTERVAL)
		return error_new("invalid interval '%s': use on, hi, lo, or %" PRIu64 " to 2^48 %s",
				 word, shortest, counter_is_clock(counter) ? "ns" : "events");
	return NULL;
}

static void apply_modifiers(struct counter *counter, const char *letters)
{
	for (; *letters; letters++) {
		counter->modes |= *letters == 'u' ? COUNT_USER : *letters == 'k' ? COUNT_KERNEL : 0;
		counter->precision = MIN(counter->precision + (*letters == 'p'), MOST_PRECISE);
	}
}

/* As in Studio, ~system=1 adds the kernel to user mode. */
static struct error *apply_mode(struct counter *counter, enum counter_mode mode, bool is_on,
				bool is_last)
{
	const unsigned modes = counter->modes ?: COUNT_USER;

	counter->modes = is_on ? modes | mode : modes & ~mode;
	if (!counter->modes && mode == COUNT_USER && !is_last)
		counter->modes = COUNT_KERNEL;
	return counter->modes ? NULL : error_new("it would count in no mode");
}

static struct error *apply_attribute(struct counter *counter, char *text, bool is_last)
{
	const char *name = strsep(&text, "=");
	uint64_t value;

	if (!text || !pmu_parse_number(text, &value))
		return error_new("the attribute '%s' needs =NUMBER", name);
	if (text_equal(name, "user") || text_equal(name, "system"))
		return apply_mode(counter, *name == 'u' ? COUNT_USER : COUNT_KERNEL, value,
				  is_last);
	for (size_t i = 0; i < ARRAY_SIZE(selector_fields); i++) {
		if (!text_equal(name, selector_fields[i].name))
			continue;
		if (counter->code.type != PERF_TYPE_RAW)
			return error_new("only a raw code or an event of the CPU's own has %s",
					 name);
		if (value > selector_fields[i].most)
			return error_new("%s is at most %" PRIu64, name, selector_fields[i].most);
		counter->code.config[0] &= ~(selector_fields[i].most << selector_fields[i].shift);
		counter->code.config[0] |= value << selector_fields[i].shift;
		return NULL;
	}
	return error_new("unknown attribute '%s': use user, system, umask, cmask, inv or edge",
			 name);
}

static struct error *encode_known(const struct known_counter *known, struct counter_code *ret)
{
	*ret = (struct counter_code){ known->type, { known->config } };
	if (!known->models)
		return NULL;
	for (const char *const *name = known->models; *name; name++) {
		AUTO(error_destroy) struct error *err = pfm_encode(*name, ret);

		if (!err)
			return NULL;
	}
	return error_new("%s", pfm_absence() ?: "libpfm4 knows no such event on this CPU");
}

static bool encode_raw(const char *name, struct counter_code *ret)
{
	AUTO_FREE char *number = *name == 'r' ? xasprintf("0x%s", name + 1) : xstrdup(name);

	*ret = (struct counter_code){ .type = PERF_TYPE_RAW };
	return text_starts_with(number, "0x") && pmu_parse_number(number, &ret->config[0]);
}

static struct error *encode(const char *name, struct counter_code *ret)
{
	const struct known_counter *known = known_counter_named(name);
	const size_t unit_length = strcspn(name, "/");

	if (known)
		return encode_known(known, ret);
	if (name[unit_length]) {
		AUTO_FREE char *unit = xstrndup(name, unit_length);
		AUTO_FREE char *terms =
			xstrndup(name + unit_length + 1, strcspn(name + unit_length + 1, "/"));

		return pmu_encode(PMU_FOLDER, unit, terms, ret);
	}
	if (encode_raw(name, ret))
		return NULL;

	AUTO(error_destroy) struct error *unlisted = pmu_encode(PMU_FOLDER, CORE_PMU, name, ret);
	struct error *err = unlisted ? pfm_encode(name, ret) : NULL;
	if (!err || err->errnum != ENOENT)
		return err;
	error_destroy(err);
	return error_new("no counter has this name%s%s (`dwell collect -h` lists them)",
			 pfm_absence() ? ", and " : " here", pfm_absence() ?: "");
}

/* Cut the register and the modifiers off @name. The kernel assigns the registers. */
static struct error *take_suffixes(struct counter *counter, char *name)
{
	char *slash = strrchr(name, '/'), *colon;

	if (slash && slash != strchr(name, '/')) {
		if (slash[1] && !is_made_of(slash + 1, ":ukp"))
			return error_new("unknown modifier '%s': use u, k or p", slash + 1);
		apply_modifiers(counter, slash + 1);
		slash[1] = '\0';
	} else if (slash) {
		return error_new("after one / comes a register's number; UNIT/TERMS/ needs two");
	}
	while ((colon = strrchr(name, ':')) && is_made_of(colon + 1, "ukp")) {
		apply_modifiers(counter, colon + 1);
		*colon = '\0';
	}
	return NULL;
}

/* A metric's name must pass through a metric list, where . : + % and ! have meanings. */
static void name_metric(struct counter *counter, const char *event, uint64_t plain_config)
{
	static const char *const suffixes[] = { "", "_u", "_k", "" };
	static const char *const remarks[] = { "", " (user)", " (kernel)", "" };
	const struct known_counter *known = known_counter_named(event);
	const int room = COUNTER_NAME_SIZE - SUFFIX_ROOM;
	char variant[SUFFIX_ROOM - 4] = "";

	if (counter->code.config[0] != plain_config || strlen(event) > (size_t)room)
		snprintf(variant, sizeof(variant), "_%" PRIx64, counter->code.config[0]);
	snprintf(counter->name, sizeof(counter->name), "%.*s%s%s",
		 MIN(room, (int)strlen(known ? known->name : event) - text_ends_with(event, "/")),
		 known ? known->name : event, variant, suffixes[counter->modes]);
	for (char *at = counter->name; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-')
			*at = '_';
	if (known && !*variant)
		snprintf(counter->title, sizeof(counter->title), "%s%s", known->title,
			 remarks[counter->modes]);
	else
		memcpy(counter->title, counter->name, sizeof(counter->title));
}

static struct error *define(struct counter *counter, const char *text, const char *interval)
{
	if (strlen(text) >= sizeof(counter->text))
		return error_new("it is longer than %zu bytes", sizeof(counter->text) - 1);
	memcpy(counter->text, text, strlen(text));
	counter->wants_addresses = *text == '+';

	AUTO_FREE char *copy = xstrdup(text + counter->wants_addresses);
	char *attributes = copy, *slash = strrchr(copy, '/');
	if (slash && is_made_of(slash + 1, DIGITS))
		*slash = '\0';

	char *name = strsep(&attributes, "~");
	struct error *err = take_suffixes(counter, name);
	if (err || (err = *name ? encode(name, &counter->code) : error_new("a name is missing")))
		return err;

	const uint64_t plain_config = counter->code.config[0];
	while (attributes && !err) {
		char *attribute = strsep(&attributes, "~");

		err = apply_attribute(counter, attribute,
				      !attributes || !strstr(attributes, "system="));
	}
	name_metric(counter, name, plain_config);
	return err ? err : set_interval(counter, interval);
}

static struct error *add(counter_list *list, const char *text, const char *interval)
{
	struct counter counter = { 0 };
	struct error *err = define(&counter, text, interval);

	if (err)
		return error_wrap(err, "counter '%.*s'", COUNTER_TEXT_SIZE, text);
	vector_for_each (known, list) {
		if (strcasecmp(known->name, counter.name) == 0) {
			*known = counter;
			return NULL;
		}
	}
	if (list->count == MAX_COUNTERS)
		return error_new("more than the limit of %d counters", MAX_COUNTERS);
	vector_push(list, counter);
	return NULL;
}

/* The commas in `cpu/event=1,inv/` separate nothing, unlike that in `cycles/0,on`. */
static char *next_word(char **rest)
{
	char *word = *rest, *end = word + strcspn(word, ",/");

	if (*end == '/' && isalpha((unsigned char)end[1]) && strchr(end + 1, '/'))
		end = strchr(end + 1, '/');
	end += strcspn(end, ",");
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return word;
}

struct error *counters_parse(const char *text, counter_list *list)
{
	if (is_rate(text))
		return add(list, COUNTER_CYCLES, text) ?: add(list, COUNTER_INSTRUCTIONS, text);

	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	struct error *err = NULL;

	for (const char *name = next_word(&rest); name && !err;) {
		const char *next = rest ? next_word(&rest) : NULL;
		const bool has_interval = next && is_interval(next);

		err = add(list, name, has_interval ? next : "");
		name = !has_interval ? next : rest ? next_word(&rest) : NULL;
	}
	return err;
}

void counters_format(const counter_list *list, struct buffer *out)
{
	vector_for_each (counter, list)
		buffer_printf(out, "%s%s,%" PRIu64, counter == list->items ? "" : ",",
			      counter->text, counter->interval);
}
