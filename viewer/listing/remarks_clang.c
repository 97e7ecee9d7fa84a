/* Clang's remarks, from -fsave-optimization-record: a YAML document each. */
#include "config.h"

#include <yaml.h>

#include "collector/base/text.h"
#include "viewer/listing/remarks.h"
#include "viewer/symbols/demangle.h"

static const char *text_of(const yaml_node_t *node)
{
	return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *value_at(yaml_document_t *document, const yaml_node_t *mapping, const char *key)
{
	if (!mapping || mapping->type != YAML_MAPPING_NODE)
		return NULL;
	for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
	     pair < mapping->data.mapping.pairs.top; pair++)
		if (!key || text_equal(text_of(yaml_document_get_node(document, pair->key)), key))
			return yaml_document_get_node(document, pair->value);
	return NULL;
}

/* The message is the first value of each argument. */
static void join_arguments(yaml_document_t *document, const yaml_node_t *arguments,
			   struct buffer *text)
{
	if (!arguments || arguments->type != YAML_SEQUENCE_NODE)
		return;
	for (const yaml_node_item_t *item = arguments->data.sequence.items.start;
	     item < arguments->data.sequence.items.top; item++) {
		const char *word =
			text_of(value_at(document, yaml_document_get_node(document, *item), NULL));
		AUTO_FREE char *name = text_starts_with(word, "_Z") ? demangle_symbol(word) : NULL;

		buffer_append_string(text, name ?: word);
	}
}

static void add_document(struct remarks *remarks, yaml_document_t *document,
			 const yaml_node_t *root)
{
	const yaml_node_t *place = value_at(document, root, "DebugLoc");
	const char *pass = text_of(value_at(document, root, "Pass"));
	const char *tag = root->tag ? (const char *)root->tag : "";
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	/* The vectorizer's analyses say why it gave up. The others count instructions and bytes. */
	if (text_starts_with(tag, "!Analysis") && !text_starts_with(pass, "loop-"))
		return;
	join_arguments(document, value_at(document, root, "Args"), &text);
	remarks_add(remarks,
		    (struct source_line){
			    text_of(value_at(document, place, "File")),
			    strtoul(text_of(value_at(document, place, "Line")), NULL, 10) },
		    text_equal(tag, "!Passed"), pass, buffer_string(&text));
}

struct error *remarks_read_clang(struct remarks *remarks, struct buffer *text)
{
	struct error *err = NULL;
	yaml_parser_t parser;

	if (!yaml_parser_initialize(&parser))
		return error_new("out of memory");
	yaml_parser_set_input_string(&parser, (const uint8_t *)buffer_string(text), text->size);
	for (bool has_more = true; has_more;) {
		yaml_document_t document;

		if (!yaml_parser_load(&parser, &document)) {
			err = error_new("line %zu: %s", parser.problem_mark.line + 1,
					parser.problem ?: "bad YAML");
			break;
		}
		const yaml_node_t *root = yaml_document_get_root_node(&document);
		has_more = root;
		if (root)
			add_document(remarks, &document, root);
		yaml_document_delete(&document);
	}
	yaml_parser_delete(&parser);
	return err;
}
