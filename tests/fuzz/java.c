/* What the agent in a JVM says about its code. The input is its log, without the first byte. */
#include "config.h"

#include <sys/mman.h>
#include <unistd.h>

#include "collector/sources/collection.h"
#include "collector/sources/java/jvm.h"
#include "tests/fuzz/fuzz.h"

static struct jvm *read_log(struct process *process, const uint8_t *data, size_t size)
{
	struct jvm *jvm = NEW(struct jvm);

	*jvm = (struct jvm){ .process = process, .log = memfd_create("log", 0), .position = 1 };
	/* In two parts, as a record may be read before it is whole. */
	for (size_t end = size / 2, round = 0; round < 2; end = size, round++) {
		if (pwrite(jvm->log, data, end, 1) != (ssize_t)end)
			abort();
		jvm_read(jvm);
	}
	return jvm;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_DEINIT(reply_deinit) struct reply notices = { 0 };
	const struct target target = { .pid = getpid(), .started_by = "attach" };
	struct collection *collection;
	struct settings settings;
	uint64_t function;

	settings_init(&settings);
	settings.archive = ARCHIVE_OFF;
	fuzz_insist(collection_create(&target, &settings, &notices, &collection));

	struct jvm *jvm = read_log(collection->founder, data, size);
	vector_for_each (method, &jvm->methods.list)
		java_method_frame(&jvm->methods, method, jvm->process, 0, &function);
	jvm_destroy(jvm);
	collection_discard(collection);
	settings_deinit(&settings);
	return 0;
}
