/*
 * IPC and CPI. A ratio has no events and cannot be summed: a profile holds zeroes for it, and each
 * of its values is made from the sums of its two parts. Values are millionths, and 0 is unknown.
 */
#pragma once

#include "viewer/analysis/calls.h"

enum {
	RATIO_ONE = 1000000
};

/* Add those that the session's counters allow. */
void ratios_add(struct session *session);
uint64_t ratio_of(uint64_t dividend, uint64_t divisor);
/* An array of @count, which the caller frees. */
struct function_value *ratios_of(const struct function_value *dividends,
				 const struct function_value *divisors, size_t count);

/* The value of the metric @index, given a @sum that is in terms of the summed metric @part. */
#define METRIC_VALUE(session, index, part, sum) \
	({ \
		const size_t index_ = (index); \
		const struct metric *metric_ = &(session)->metrics.items[index_]; \
		uint64_t sums_[2] = { 0 }; \
		for (int i_ = 0; i_ <= metric_->is_ratio; i_++) { \
			const size_t part = metric_->is_ratio ? metric_->parts[i_] : index_; \
			sums_[i_] = (sum); \
		} \
		metric_->is_ratio ? ratio_of(sums_[0], sums_[1]) : sums_[0]; \
	})
