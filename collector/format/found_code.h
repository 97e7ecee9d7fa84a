/*
 * How the recorder, which reads no symbols, learns where a function is. It runs
 * `dwell-viewer find-code all|any FUNCTION PATH` with the load object as standard input. With
 * `any`, one range is enough. Each line of the output starts with one of these.
 */
#pragma once

enum found_line {
	FOUND_RANGE = 'r',   /* START END, in hexadecimal; sorted and disjoint */
	FOUND_NEAREST = 'n', /* DISTANCE NAME, where a smaller distance is a better suggestion */
	FOUND_TYPO = 't',    /* that name differs by only a few letters */
	FOUND_IMPORT = 'i',  /* the object takes the function from another */
	FOUND_LOADER = 'l',  /* it may load libraries or run programs */
	FOUND_END = 'e',     /* nothing is missing */
};
