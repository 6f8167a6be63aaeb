/* JavaScript for the reducer: the passes in order, over a tree that is parsed once for each text.
 */
#include "lang/js/syntax/syntax.h"

#include "lang/js/syntax/format.h"
#include "lang/js/syntax/passes.h"
#include "lang/js/syntax/validity.h"

typedef struct {
    JsTree *tree;
    JsScopes *scopes;
} Subject;

static void subject_free(void *data) {
    Subject *subject = data;
    js_scopes_free(subject->scopes);
    js_tree_free(subject->tree);
    g_free(subject);
}

/* Most passes find nothing, and leave the same text to the next. */
static const Subject *subject_of(const GString *text) {
    static GPrivate latest = G_PRIVATE_INIT(subject_free);
    Subject *subject = g_private_get(&latest);
    if (subject && g_string_equal(subject->tree->text, text)) return subject;
    subject = g_new(Subject, 1);
    subject->tree = js_tree_parse(text->str, text->len);
    subject->scopes = js_scopes_new(subject->tree);
    g_private_replace(&latest, subject);
    return subject;
}

#define PASS(name)                                                                                 \
    static void name(const GString *text, Edits *edits) {                                          \
        const Subject *subject = subject_of(text);                                                 \
        js_##name(&(Rewrite){subject->tree, subject->scopes, edits});                              \
    }

PASS(collapse_nesting)
PASS(delete_statements)
PASS(delete_unused)
PASS(print_instead)
PASS(unwrap_statements)
PASS(delete_items)
PASS(extract_expressions)
PASS(hoist_expressions)
PASS(inline_variables)
PASS(inline_calls)
PASS(reduce_quoted_code)
PASS(delete_parameters)
PASS(delete_options)
PASS(simplify_literals)
PASS(simplify_regexps)
PASS(shorten_strings)
PASS(substitute_constants)
PASS(hoist_deeply)
PASS(tidy)
PASS(rename_variables)
PASS(rename_properties)

static const Pass passes[] = {
    {"print instead of helpers", print_instead, .combines = true},
    {"statements", delete_statements, .combines = true},
    {"deep nesting", collapse_nesting, .combines = true},
    {"unused variables", delete_unused, .combines = true},
    {"blocks", unwrap_statements, .combines = true},
    {"variables", inline_variables, .combines = true},
    {"list items", delete_items, .combines = true},
    {"statements to expressions", extract_expressions, .combines = true},
    {"expressions", hoist_expressions, .combines = true},
    {"calls", inline_calls, .combines = true},
    {"code in strings", reduce_quoted_code, .combines = true},
    {"parameters", delete_parameters, .combines = true},
    {"clauses and keywords", delete_options, .combines = true, .normalizes = true},
    {"literals", simplify_literals, .combines = true},
    {"regular expressions", simplify_regexps, .combines = true},
    {"strings", shorten_strings, .combines = true},
    {"constants", substitute_constants, .combines = true},
    {"inner expressions", hoist_deeply, .combines = true, .thorough = true},
    {"punctuation", tidy, .combines = true, .cosmetic = true},
    {"variable names", rename_variables, .combines = true, .cosmetic = true, .normalizes = true},
    {"property names", rename_properties, .cosmetic = true, .normalizes = true},
    {NULL},
};

static bool parses(const GString *text) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    return js_tree_is_valid(tree);
}

static void format(const GString *text, GString *formatted) {
    js_format(subject_of(text)->tree, formatted);
}

const Syntax js_syntax = {passes, parses, format};
