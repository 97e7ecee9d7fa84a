AC_INIT([Dwell], [1.0.0], [], [dwell])
AC_CONFIG_SRCDIR([collector/base/error.c])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux*], [], [AC_MSG_ERROR([Dwell runs on x86-64 Linux, not on $host])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AC_ARG_ENABLE([fuzzers],
	[AS_HELP_STRING([--enable-fuzzers], [build libFuzzer targets; needs CC=clang, implies sanitizers])])
AC_ARG_ENABLE([viewer],
	[AS_HELP_STRING([--disable-viewer], [build the recorder alone, without ncurses and libdw])])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
WARNING_CFLAGS="$WARNING_CFLAGS -Wno-format-nonliteral"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AS_IF([test "$enable_fuzzers" = yes], [enable_sanitizers=yes])
AS_IF([test "$enable_sanitizers" = yes],
	[SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"])
AS_IF([test "$enable_fuzzers" = yes], [SANITIZER_FLAGS="$SANITIZER_FLAGS -fsanitize=fuzzer-no-link"])
AC_SUBST([SANITIZER_FLAGS])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])

# Recording.
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([UNWIND], [libunwind-generic])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull],
	[AC_CHECK_HEADER([Zydis/Zydis.h], [AC_SUBST([ZYDIS_LIBS], [-lZydis])])])
AS_IF([test -n "$ZYDIS_LIBS"], [AC_DEFINE([HAVE_ZYDIS], [1], [Zydis 4 decodes instructions.])],
	[AC_MSG_WARN([Zydis 4 is missing, so collect -p + will be refused: install libzydis-dev])])
AC_CHECK_HEADER([gdb/jit-reader.h], [], [AC_MSG_ERROR([gdb/jit-reader.h is missing: install gdb])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADERS([perfmon/pfmlib.h], [],
	[AC_MSG_WARN([libpfm4-dev is missing: a CPU model's own counters will need raw codes])])

AC_CHECK_HEADERS([valgrind/helgrind.h], [],
	[AC_MSG_WARN([valgrind is missing: libtha will speak only to ThreadSanitizer])])

# Headers outside the compiler's own path, for clang-tidy.
AC_SUBST([TIDY_CPPFLAGS])

# LLVM keeps omp-tools.h among clang's own headers, which must not hide the compiler's.
AC_ARG_WITH([openmp], [AS_HELP_STRING([--with-openmp=DIR], [the folder that has omp-tools.h])])
AC_MSG_CHECKING([for omp-tools.h])
ompt_folder=no
AS_IF([test "$with_openmp" != no], [
	for folder in /usr/include /usr/lib*/clang/*/include /usr/lib/llvm-*/lib/clang/*/include \
		"$with_openmp"; do
		AS_IF([test -f "$folder/omp-tools.h"], [ompt_folder=$folder])
	done])
AC_MSG_RESULT([$ompt_folder])
AS_IF([test "$ompt_folder" = no],
	[AC_MSG_WARN([OpenMP profiling is left out: install libomp-dev])],
	[AC_DEFINE([HAVE_OMPT], [1], [Define if omp-tools.h was found.])
	AC_SUBST([OMPT_CPPFLAGS], ["-idirafter $ompt_folder"])
	TIDY_CPPFLAGS="$TIDY_CPPFLAGS $OMPT_CPPFLAGS"])
AM_CONDITIONAL([OPENMP], [test "$ompt_folder" != no])
libomp_path=/usr/lib/x86_64-linux-gnu/libomp.so.5
for library in /usr/lib/libomp.so /usr/lib64/libomp.so; do
	AS_IF([test -f "$library"], [libomp_path=$library])
done
AC_DEFINE_UNQUOTED([LIBOMP_PATH], ["$libomp_path"], [Where LLVM's OpenMP runtime is expected.])

AC_ARG_WITH([jdk], [AS_HELP_STRING([--with-jdk=DIR], [the JDK whose JVMTI headers and javac to use])])
AC_MSG_CHECKING([for a JDK])
JDK=no
AS_IF([test "$with_jdk" != no], [
	for folder in /usr/lib/jvm/* /usr/lib/jvm/java /usr/lib/jvm/default-java "$JAVA_HOME" "$with_jdk"; do
		AS_IF([test -f "$folder/include/jvmticmlr.h" && test -x "$folder/bin/jmod"], [JDK=$folder])
	done])
AC_MSG_RESULT([$JDK])
AC_SUBST([JDK])
AS_IF([test "$JDK" = no],
	[AC_MSG_WARN([Java profiling is left out: install default-jdk-headless, 9 or later])],
	[AC_DEFINE([HAVE_JVMTI], [1], [Define if a JDK was found.])
	AC_SUBST([JDK_CPPFLAGS], ["-isystem $JDK/include -isystem $JDK/include/linux"])
	TIDY_CPPFLAGS="$TIDY_CPPFLAGS $JDK_CPPFLAGS"])
AM_CONDITIONAL([JAVA], [test "$JDK" != no])

# Viewing.
AM_CONDITIONAL([VIEWER], [test "$enable_viewer" != no])
AS_IF([test "$enable_viewer" != no], [
	PKG_CHECK_MODULES([DW], [libdw])
	PKG_CHECK_MODULES([CAPSTONE], [capstone >= 4])
	PKG_CHECK_MODULES([JANSSON], [jansson])
	PKG_CHECK_MODULES([YAML], [yaml-0.1])
	PKG_CHECK_MODULES([CURSES], [ncursesw])
	PKG_CHECK_MODULES([LZMA], [liblzma])
	AC_CHECK_LIB([readline], [rl_check_signals], [AC_SUBST([READLINE_LIBS], [-lreadline])],
		[AC_MSG_ERROR([readline 7 or later is missing: install libreadline-dev])])
	AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress], [AC_SUBST([DEFLATE_LIBS], [-ldeflate])],
		[AC_MSG_ERROR([libdeflate is missing: install libdeflate-dev])])
	AC_CHECK_HEADERS([elfutils/debuginfod.h])
	AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [break])
	AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
		[AC_MSG_ERROR([libiberty is missing: install libiberty-dev or binutils-devel])])
])

AC_CHECK_PROG([LOWDOWN], [lowdown], [yes])
AM_CONDITIONAL([MAN_PAGES], [test "$LOWDOWN" = yes && test "$cross_compiling" != yes])
AS_IF([test "$LOWDOWN" != yes], [AC_MSG_WARN([lowdown is missing: there will be no man pages])])

# Testing.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
	[AC_MSG_WARN([cmocka is missing: make check will not build])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
