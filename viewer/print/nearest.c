#include "config.h"

#include "viewer/print/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "collector/base/macros.h"

enum {
	COMPARED_LENGTH = 128
};

static bool is_same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edits that turn one into the other, where swapping two neighbours is one. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][COMPARED_LENGTH + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const size_t *above = rows[(i - 1) % 3], *second_above = rows[(i + 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + !is_same(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && is_same(a[i - 1], b[j - 2]) &&
			    is_same(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], second_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	const size_t wanted_length = strnlen(nearest->wanted, COMPARED_LENGTH);
	const size_t tolerance = 1 + wanted_length / 4;
	/* Nobody is expected to type the parameters. */
	const size_t stem = strchr(nearest->wanted, '(') ? strlen(name) : strcspn(name, "(");
	const size_t length = MIN(stem, (size_t)COMPARED_LENGTH);
	size_t edits = tolerance + 1;

	if (length <= wanted_length + tolerance && wanted_length <= length + tolerance)
		edits = distance(nearest->wanted, wanted_length, name, length);
	if (edits > tolerance) {
		if (wanted_length < 3 || !strcasestr(name, nearest->wanted))
			return;
		edits = tolerance + stem;
	}
	if (!nearest->name || edits < nearest->distance) {
		nearest->name = name;
		nearest->distance = edits;
	}
}
