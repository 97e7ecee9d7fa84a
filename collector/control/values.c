#include "config.h"

#include "collector/control/values.h"

#include <inttypes.h>
#include <string.h>

#include "collector/base/text.h"

#define DIGITS "0123456789"

static uint64_t scale_whole(const char *digits, size_t count, uint64_t unit)
{
	uint64_t value = 0;

	for (size_t i = 0; i < count; i++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, (uint64_t)(digits[i] - '0') * unit, &value))
			return UINT64_MAX;
	return value;
}

static uint64_t scale_fraction(const char *digits, size_t count, uint64_t unit)
{
	uint64_t value = 0;

	for (size_t i = count; i-- > 0;)
		value = (value + (uint64_t)(digits[i] - '0') * unit) / 10;
	return value ? value : strspn(digits, "0") < count;
}

bool value_parse(const char *text, const struct value_unit *units, uint64_t *ret)
{
	const size_t whole_count = strspn(text, DIGITS);
	const char *fraction = text + whole_count + (text[whole_count] == '.');
	const size_t fraction_count = strspn(fraction, DIGITS);

	while (units->suffix && !text_equal(units->suffix, fraction + fraction_count))
		units++;
	if (!units->suffix || whole_count + fraction_count == 0)
		return false;
	if (__builtin_add_overflow(scale_whole(text, whole_count, units->size),
				   scale_fraction(fraction, fraction_count, units->size), ret))
		*ret = UINT64_MAX;
	return true;
}

void value_append(struct buffer *out, uint64_t value, uint64_t unit)
{
	buffer_printf(out, "%" PRIu64 "%s", value / unit, value % unit ? "." : "");
	for (value %= unit; value; value %= unit) {
		unit /= 10;
		buffer_printf(out, "%" PRIu64, value / unit);
	}
}

bool value_find_word(const struct value_word *words, const char *word, uint64_t *ret)
{
	while (words->word && !text_equal(words->word, word))
		words++;
	*ret = words->value;
	return words->word;
}

bool value_means_none(const char *text)
{
	return text_equal(text, "none") || text_equal(text, "unlimited");
}
