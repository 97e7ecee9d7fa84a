/* The fixed parts of a flame graph. No text of the user's is ever put into them. */
#pragma once

extern const char flamegraph_style[], flamegraph_script[];
