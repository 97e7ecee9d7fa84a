#include "config.h"

#include "viewer/analysis/scan.h"

struct error *scan_events(const struct session *session, size_t index, enum event_detail detail,
			  event_receiver *receive, void *context)
{
	return events_read(session->experiments.items[index], detail, receive, context);
}
