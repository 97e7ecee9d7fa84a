/* Compares libunwind's walk of a traced thread with the true chain, and finds out why they differ.
 */
#pragma once

#include "collector/object/address_space.h"

/* @chain holds the true pcs, innermost first. */
void oracle_compare(pid_t tid, struct address_space *space, const uint64_t *chain, size_t count);
/* Print the counts. False if a disagreement was of no known kind. */
bool oracle_report(void);
