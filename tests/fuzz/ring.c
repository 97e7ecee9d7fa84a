/* The memory that a target shares with the agent. The input is what the target wrote there. */
#include "config.h"

#include <string.h>
#include <unistd.h>

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/link/inbox.h"
#include "collector/sources/trace/image.h"
#include "collector/sources/trace/tracing.h"
#include "tests/fuzz/fuzz.h"

static void fill_inbox(const uint8_t *data, size_t size)
{
	struct inbox inbox = { 0 };

	fuzz_insist(inbox_init(&inbox, geteuid()));
	memcpy(inbox.ring->data[0], data, size);
	inbox.ring->lanes[0].head = size;
	inbox_gather(&inbox, 0);
	inbox_deinit(&inbox);
}

/* The fuzzer cannot guess the time, so a small one stands for now. */
static void stamp_records(uint8_t *data, size_t size, uint64_t now)
{
	for (size_t at = 0; at + sizeof(struct trace_header) <= size;) {
		struct trace_header *header = (struct trace_header *)(data + at);

		header->ticks += header->ticks <= UINT16_MAX ? now : 0;
		at += sizeof(*header) + header->words * sizeof(uint64_t);
	}
}

static void fill_chunk(struct tracing *tracing, const uint8_t *data, size_t size)
{
	const struct trace_header header = { .words = 1,
					     .kind = TRACED_SHARED,
					     .type = TRACE_THREAD };
	const uint64_t tid = (uint64_t)getpid(), now = tracing->clock.latest.ticks;
	struct trace_area *area = tracing->area;
	const size_t used = (sizeof(header) + sizeof(tid) + size) & ~(sizeof(uint64_t) - 1);

	memcpy(area->data[0], &header, sizeof(header));
	memcpy(area->data[0] + sizeof(header), &tid, sizeof(tid));
	memcpy(area->data[0] + sizeof(header) + sizeof(tid), data, size);
	stamp_records(area->data[0], used, now);
	area->chunks[0].pid = getpid();
	area->chunks[0].used = used;
	area->chunks[0].image = now;
	area->taken[0] = 1;
}

static void fill_traces(const uint8_t *data, size_t size)
{
	AUTO_DEINIT(reply_deinit) struct reply notices = { 0 };
	const struct target target = { .pid = getpid(), .started_by = "attach" };
	struct collection *collection;
	struct settings settings;
	struct tracing *tracing;

	settings_init(&settings);
	settings.archive = ARCHIVE_OFF;
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
		settings.traces[kind] = true;
	fuzz_insist(collection_create(&target, &settings, &notices, &collection));
	fuzz_insist(tracing_create(collection, &tracing));
	fill_chunk(tracing, data, size);
	collection->drained_at = clock_now();
	tracing_drain(tracing);
	tracing_settle(tracing, NULL);
	tracing_destroy(tracing);
	collection_discard(collection);
	settings_deinit(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size && size <= TRACE_CHUNK_SIZE / 2) {
		fill_inbox(data, size);
		fill_traces(data, size);
	}
	return 0;
}
