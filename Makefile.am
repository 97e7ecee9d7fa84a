# One non-recursive build. Each folder lists its own files in build.am.

privatedir = $(libdir)/dwell

AM_CPPFLAGS = -I$(top_srcdir) -DDWELL_BINDIR='"$(bindir)"' -DDWELL_PRIVATEDIR='"$(privatedir)"' \
	$(ZSTD_CFLAGS) $(ZLIB_CFLAGS) $(ELF_CFLAGS) $(UNWIND_CFLAGS) $(DW_CFLAGS)
# What is loaded into another program (GDB, the target) cannot carry the sanitizers.
GUEST_CFLAGS = -std=gnu11 -pthread $(WARNING_CFLAGS) -fPIC -fvisibility=hidden
AM_CFLAGS = -std=gnu11 -pthread $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS =
private_PROGRAMS =
private_DATA =
noinst_LIBRARIES =
noinst_PROGRAMS =
check_PROGRAMS =
check_LIBRARIES =
check_DATA =
EXTRA_PROGRAMS =
dist_doc_DATA = README
TESTS =
EXTRA_DIST = bootstrap
CLEANFILES =

include collector/base/build.am
include collector/format/build.am
include collector/control/build.am
include collector/unwind/build.am
include collector/build.am
include collector/runtime/build.am
include collector/runtime/api/build.am
include collector/runtime/java/build.am
include collector/package/build.am
include gdbext/build.am
if VIEWER
include viewer/build.am
endif
include tests/build.am
include doc/build.am
