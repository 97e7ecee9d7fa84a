/* Tells when something has been written in the folders of experiments. */
#pragma once

#include <stdbool.h>

struct watch {
	int fd;	       /* readable when there may be news; -1 until a folder is added */
	int newest;    /* of the kernel's watches */
	int looks_due; /* the readings that what has happened calls for */
	bool is_blind; /* the kernel cannot tell, so there is always news */
};

void watch_init(struct watch *watch);
void watch_deinit(struct watch *watch);
/* It may have been added before. */
void watch_add(struct watch *watch, const char *folder);
bool watch_has_news(struct watch *watch);
/* The experiments are about to be read. */
void watch_acknowledge(struct watch *watch);
