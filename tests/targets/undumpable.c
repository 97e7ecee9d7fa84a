/* undumpable: hides from debuggers, as a keeper of secrets does, gives the cue "ready" and waits.
 */
#include <sys/prctl.h>

#include "tests/targets/cue.h"

int main(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	cue_give("ready");
	cue_await("stop");
	return 0;
}
