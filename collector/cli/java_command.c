#include "config.h"

#include "collector/cli/java_command.h"

#include <string.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

#define CLASS_SUFFIX ".class"

bool java_command_is_needed(const char *program)
{
	return text_ends_with(program, CLASS_SUFFIX) || text_ends_with(program, ".jar");
}

static char *find_jvm(const char *given)
{
	const char *path = given ?: getenv("JAVA_HOME");
	struct stat status;

	if (!path || !*path)
		return xstrdup("java");
	return !stat(path, &status) && S_ISDIR(status.st_mode) ? path_join(path, "bin/java")
							       : xstrdup(path);
}

/* com/example/Main.class is the class com.example.Main, from the root of the class path. */
static char *class_name(const char *path)
{
	while (text_starts_with(path, "./"))
		path += 2;

	char *name = xstrndup(path, strlen(path) - strlen(CLASS_SUFFIX));
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	return name;
}

struct error *java_command_apply(struct java_command *command, char ***program)
{
	const char *first = **program;
	const bool is_file = java_command_is_needed(first);
	char *rest = buffer_string(&command->options);

	if (!is_file && !command->options.size && !command->jvm)
		return NULL;
	if (!is_file && command->jvm)
		return error_new("-j names the JVM for a .class or .jar file, and %s is neither",
				 first);
	if (!is_file && !text_equal(path_base(first), "java"))
		return error_new("-J needs java, a .class or a .jar file as the program, not %s",
				 first);
	if (text_ends_with(first, CLASS_SUFFIX) && (*first == '/' || strstr(first, "../")))
		return error_new(
			"name %s from the root of the class path, as in com/example/Main.class",
			first);
	vector_push(&command->words, is_file ? find_jvm(command->jvm) : xstrdup(first));
	for (const char *word; (word = strsep(&rest, " \t"));)
		if (*word)
			vector_push(&command->words, xstrdup(word));
	if (text_ends_with(first, CLASS_SUFFIX)) {
		vector_push(&command->words, class_name(first));
	} else if (is_file) {
		vector_push(&command->words, xstrdup("-jar"));
		vector_push(&command->words, xstrdup(first));
	}
	for (char *const *word = *program + 1; *word; word++)
		vector_push(&command->words, xstrdup(*word));
	vector_push(&command->words, NULL);
	*program = command->words.items;
	return NULL;
}

void java_command_deinit(struct java_command *command)
{
	vector_for_each (word, &command->words)
		free(*word);
	vector_deinit(&command->words);
	buffer_deinit(&command->options);
}
