/* Follows the experiments that are still being recorded, and steers their recording. */
#pragma once

#include "viewer/tui/app.h"

struct live *live_create(void);
void live_destroy(struct live *live);

/* Before each drawing: take note of a new model. */
void live_notice(struct app *app);
/* The next input. INPUT_REDRAW if the model has followed the recording instead. */
struct input live_await_input(struct app *app);

/* Say whether it records, is paused or has ended. Returns the next column. */
int live_draw_state(const struct app *app, const struct canvas *line);
/* NULL unless something is being recorded. */
const struct key_help *live_hints(const struct app *app);

void live_switch_pause(struct app *app, int key);
void live_take_sample(struct app *app, int key);
