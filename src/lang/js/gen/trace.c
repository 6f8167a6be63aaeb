#include "lang/js/gen/trace.h"

#include "lang/js/gen/seeds/seeds.h"
#include "lang/js/syntax/patch.h"

typedef struct {
    const JsTree *tree;
    Patch *patch;
    GPtrArray *texts; /* that the patch refers to */
} Tracer;

static const char *text_naming(Tracer *tracer, const char *before, const JsNode *name) {
    char *text = g_strdup_printf("%strace(%.*s)", before, (int)js_length(name),
                                 js_source(tracer->tree, name));
    g_ptr_array_add(tracer->texts, text);
    return text;
}

/* The variable whose method is called, or whose property is written; NULL if there is none. */
static const JsNode *subject_of(const JsNode *action) {
    bool acts = action->kind == NODE_CALL || action->kind == NODE_ASSIGNMENT;
    bool has_object = acts && (action[1].kind == NODE_MEMBER || action[1].kind == NODE_SUBSCRIPT);
    return has_object && action[2].kind == NODE_IDENTIFIER ? action + 2 : NULL;
}

static void trace_value(Tracer *tracer, const JsNode *value) {
    bool is_sequence = value->kind == NODE_SEQUENCE;
    patch_wrap(tracer->patch, value, is_sequence ? " trace((" : " trace(",
               is_sequence ? "))" : ")");
}

/* Where nothing is compared, `@see` writes `void`. */
static void trace_action(Tracer *tracer, const JsNode *action) {
    bool is_void =
        action->kind == NODE_UNARY && g_str_has_prefix(js_source(tracer->tree, action), "void");
    const JsNode *subject = subject_of(action);
    if (subject && g_ascii_islower(*js_source(tracer->tree, subject)))
        patch_wrap(tracer->patch, action, "", text_naming(tracer, ", ", subject));
    trace_value(tracer, action + is_void);
}

/* As an argument, it would not take the variable's name. */
static bool is_definition(const JsNode *value) {
    return value->kind >= NODE_FUNCTION && value->kind <= NODE_CLASS;
}

static void trace_body(Tracer *tracer, const JsNode *body) {
    const JsNode *owner = js_parent(body), *caught = js_child(owner, ROLE_PARAMETER);
    if (owner->kind == NODE_CATCH && caught && caught->kind == NODE_IDENTIFIER)
        patch_on_entry(tracer->patch, body, text_naming(tracer, "", caught));
    else if (owner->kind == NODE_CATCH || js_is_function(owner))
        patch_on_entry(tracer->patch, body, "trace(0)");
}

static void trace_node(Tracer *tracer, const JsNode *node) {
    const JsNode *outer = js_parent(node);
    if (node->role == ROLE_BODY)
        trace_body(tracer, node);
    else if (outer->kind == NODE_EXPRESSION_STATEMENT && !js_is_directive(outer))
        trace_action(tracer, node);
    else if (outer->kind == NODE_DECLARATOR && node->role == ROLE_VALUE && !is_definition(node) &&
             !js_is_primitive(node))
        trace_value(tracer, node);
}

static bool can_be_traced(const Case *test) {
    return !test->settings.module && !test->settings.flags &&
           !seed_mentions(test->text->str, test->text->len, "varying");
}

void js_trace(Generator *g) {
    if (!can_be_traced(g->test)) return;
    g_autoptr(JsTree) tree = js_tree_parse(g->out->str, g->out->len);
    if (tree->has_errors) return;
    g_autoptr(Patch) patch = patch_new();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    JS_EACH_NODE (node, tree->nodes) trace_node(&(Tracer){tree, patch, texts}, node);
    g_autoptr(GString) traced = patch_apply(patch, g->out);

    g_string_truncate(g->out, 0);
    js_write(g, "@helpers@tracer");
    js_emit(g, traced->str);
    g->test->comparable = true;
}
