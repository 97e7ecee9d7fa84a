#include "config.h"

#include "collector/control/counters/pfm.h"

#include <errno.h>

#ifdef HAVE_PERFMON_PFMLIB_H

#include <dlfcn.h>
#include <perfmon/pfmlib.h>

/* Relocating its tables takes a millisecond, which most runs of Dwell and GDB need not pay. */
#define LIBRARY "libpfm.so.4"

/* pfm_perf_encode_arg_t, whose header brings a copy of perf's that clashes with the kernel's. */
struct encoding {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

static struct {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_strerror) *strerror;
	__typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
	__typeof__(pfm_get_pmu_info) *get_pmu_info;
	__typeof__(pfm_get_event_info) *get_event_info;
	__typeof__(pfm_get_event_attr_info) *get_event_attr_info;
	__typeof__(pfm_get_event_next) *get_event_next;
} pfm;

#define BIND(library, name) (pfm.name = dlsym(library, "pfm_" #name))

static const char *load(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return "libpfm4 is not installed";
	if (!BIND(library, initialize) || !BIND(library, strerror) ||
	    !BIND(library, get_os_event_encoding) || !BIND(library, get_pmu_info) ||
	    !BIND(library, get_event_info) || !BIND(library, get_event_attr_info) ||
	    !BIND(library, get_event_next) || pfm.initialize() != PFM_SUCCESS)
		return "libpfm4 does not start on this machine";
	return NULL;
}

const char *pfm_absence(void)
{
	static const char *absence;
	static bool is_tried;

	if (!is_tried)
		absence = load();
	is_tried = true;
	return absence;
}

struct error *pfm_encode(const char *name, struct counter_code *ret)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct encoding encoding = { .attr = &attr, .size = sizeof(encoding) };

	if (pfm_absence())
		return error_from_errno(ENOENT, "%s", pfm_absence());

	const int result =
		pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (result == PFM_ERR_NOTFOUND)
		return error_from_errno(ENOENT, "libpfm4");
	if (result != PFM_SUCCESS)
		return error_new("libpfm4 says: %s", pfm.strerror(result));
	/* Otherwise the choice would be lost in silence. */
	if (attr.exclude_user || attr.exclude_kernel)
		return error_new("choose the mode with :u or :k, at the end of the name");
	*ret = (struct counter_code){ attr.type, { attr.config, attr.config1, attr.config2 } };
	return NULL;
}

static void visit_event(int index, pfm_visitor *visit, void *context)
{
	AUTO_DEINIT(buffer_deinit) struct buffer masks = { 0 };
	pfm_event_info_t event = { .size = sizeof(event) };

	if (pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS &&
		    mask.type == PFM_ATTR_UMASK)
			buffer_printf(&masks, "%s%s", masks.size ? " " : "", mask.name);
	}
	visit(context, event.name, buffer_string(&masks));
}

void pfm_list(pfm_visitor *visit, void *context)
{
	/* The library may know more models than the header did. */
	for (int model = 0; model < 4 * PFM_PMU_MAX && !pfm_absence(); model++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm.get_pmu_info((pfm_pmu_t)model, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm.get_event_next(index))
			visit_event(index, visit, context);
	}
}

#else

const char *pfm_absence(void)
{
	return "this Dwell was built without libpfm4";
}

struct error *pfm_encode(const char *name UNUSED, struct counter_code *ret UNUSED)
{
	return error_from_errno(ENOENT, "%s", pfm_absence());
}

void pfm_list(pfm_visitor *visit UNUSED, void *context UNUSED)
{
}

#endif
