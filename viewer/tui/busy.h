/*
 * Shows that the analyzer is at work: a word as soon as an answer is late, and later the progress,
 * when Esc can cancel. The word comes from a thread, so no page and no library can hold it up.
 */
#pragma once

/* While the terminal is open. */
void busy_init(void);
void busy_deinit(void);

/* The user awaits an answer from now on. */
void busy_begin(void);
/* For work that nobody asked for: nothing is shown unless a key is kept waiting. */
void busy_begin_unasked(void);
/* Before anything else is sent to the terminal. */
void busy_end(void);
