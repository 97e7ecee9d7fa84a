#include "config.h"

#include "collector/sources/kernel/recording.h"

#include "collector/base/text.h"
#include "collector/sources/kernel/rights.h"

static struct error *check(const struct collection *collection)
{
	const enum engine_choice choice = collection->settings.engine;
	struct error *err = kernel_rights_check();

	if (err)
		return err;
	if (collection->engine && !text_equal(collection->engine, "perf"))
		return error_new("only the perf engine sees them, and this experiment uses %s",
				 collection->engine);
	if (!collection->engine && choice != ENGINE_AUTO && choice != ENGINE_PERF)
		return error_new("only the perf engine sees them (choose the engine auto or perf)");
	if (collection->traits.hides_kernel)
		return error_new("they were denied when this experiment began (begin another)");
	return NULL;
}

static void enrol(struct process *process)
{
	if (process->writer && !process->kernel_frames)
		process->kernel_frames =
			kernel_frames_create(process->collection->kernel_names, process->writer);
}

struct error *kernel_prepare(struct collection *collection)
{
	if (!collection->settings.kernel_frames || collection->kernel_names)
		return NULL;

	struct error *err = check(collection);
	if (err || (err = kernel_names_create("", &collection->kernel_names)))
		return error_wrap(err, "cannot record kernel frames");
	/* So that `kcpu` exists even if no sample lands in the kernel. */
	enrol(collection->founder);
	return NULL;
}

stack_id kernel_push(struct process *process, stack_id user, struct kernel_chain chain)
{
	if (!chain.count)
		return user;
	enrol(process);

	const stack_id stack = kernel_frames_push(process->kernel_frames, user, chain);
	vector_extend(&process->functions, writer_stacks(process->writer)->frames.count);
	return stack;
}
