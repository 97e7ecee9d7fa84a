/* A typed growing array. All zeroes is an empty vector. Arguments are evaluated more than once. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "collector/base/alloc.h"

#define VECTOR(type) \
	struct { \
		__typeof__(type) *items; \
		size_t count, capacity; \
	}

#define vector_reserve(vector, wanted) \
	((vector)->items = vector_grow_((vector)->items, &(vector)->capacity, (wanted), \
					sizeof(*(vector)->items)))

/* Variadic, so that a compound literal needs no extra parentheses. */
#define vector_push(vector, ...) \
	({ \
		__typeof__(*(vector)->items) item_ = __VA_ARGS__; \
		vector_reserve(vector, (vector)->count + 1); \
		(vector)->items[(vector)->count++] = item_; \
		(void)0; \
	})

/* Grow to at least @wanted items; the new ones are zero. */
#define vector_extend(vector, wanted) \
	({ \
		const size_t wanted_ = (wanted); \
		if (wanted_ > (vector)->count) { \
			vector_reserve(vector, wanted_); \
			memset((vector)->items + (vector)->count, 0, \
			       (wanted_ - (vector)->count) * sizeof(*(vector)->items)); \
			(vector)->count = wanted_; \
		} \
	})

#define vector_last(vector) ((vector)->items[(vector)->count - 1])

/* Remove an item by moving the last one into its place. */
#define vector_swap_remove(vector, index) \
	((vector)->items[index] = (vector)->items[--(vector)->count])

#define vector_sort(vector, compare) \
	((vector)->count \
		 ? qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) \
		 : (void)0)

#define vector_deinit(vector) (free((vector)->items), (void)memset((vector), 0, sizeof(*(vector))))

/* Declares @item as a pointer to each item in turn. The vector must not grow meanwhile. */
#define vector_for_each(item, vector) \
	for (__typeof__(*(vector)->items) *(item) = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

static inline NEVER_NULL void *vector_grow_(void *items, size_t *capacity, size_t wanted,
					    size_t item_size)
{
	if (items && wanted <= *capacity)
		return items;
	*capacity = MAX(wanted, *capacity * 2 + 4);
	return xreallocarray(items, *capacity, item_size);
}
