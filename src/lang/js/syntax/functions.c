/* Passes over functions whose calls are all in sight. */
#include "lang/js/syntax/passes.h"

typedef struct {
    const JsNode *function;
    const JsNode *definition; /* what to remove with it; NULL if it is called where it stands */
    GPtrArray *calls;         /* const JsNode; those inside the function itself are left out */
    bool is_recursive;
} Callee;

/* False unless the function is called, and used in no other way. */
static bool find_calls(const Rewrite *r, Callee *callee) {
    const JsNode *function = callee->function, *call = js_call_of(function);
    if (call) {
        g_ptr_array_add(callee->calls, (void *)call);
        return true;
    }
    callee->definition =
        js_is_statement(function) ? function : js_parent(js_parenthesized(function));
    if (callee->definition != function && callee->definition->kind != NODE_DECLARATOR) return false;
    const JsVariable *variable = js_variable_of(r->scopes, callee->definition + 1);
    if (!variable || variable->declaration != callee->definition + 1) return false;
    for (guint i = 0; i < variable->mentions->len; i++) {
        const JsNode *mention = js_mention(variable, i);
        if (mention == variable->declaration) continue;
        if (js_contains(function, mention))
            callee->is_recursive = true;
        else if ((call = js_call_of(mention)))
            g_ptr_array_add(callee->calls, (void *)call);
        else
            return false;
    }
    return callee->calls->len > 0;
}

static bool is_plain_function(const JsNode *node) {
    return js_is_function(node) && node->kind != NODE_METHOD && js_child(node, ROLE_BODY);
}

static void visit_callees(const Rewrite *r, void (*visit)(const Rewrite *, const Callee *)) {
    g_autoptr(GPtrArray) functions = js_outermost_first(r->tree, is_plain_function);
    for (guint i = 0; i < functions->len; i++) {
        g_autoptr(GPtrArray) calls = g_ptr_array_new();
        Callee callee = {functions->pdata[i], .calls = calls};
        if (find_calls(r, &callee)) visit(r, &callee);
    }
}

static const JsNode *first_parameter(const JsNode *function) {
    const JsNode *list = js_child(function, ROLE_PARAMETERS);
    return list ? js_first_child(list) : js_child(function, ROLE_PARAMETER);
}

static const JsNode *next_parameter(const JsNode *parameter) {
    return parameter->role == ROLE_PARAMETER ? NULL : js_next_sibling(parameter);
}

static const JsNode *first_argument(const JsNode *call) {
    return js_first_child(js_child(call, ROLE_ARGUMENTS));
}

static void replace_callee(const Rewrite *r, const Callee *callee, const char *name) {
    if (!callee->definition || !first_parameter(callee->function)) return;
    js_begin(r);
    js_remove(r, callee->definition);
    for (guint i = 0; i < callee->calls->len; i++)
        js_replace(r, (const JsNode *)callee->calls->pdata[i] + 1, name);
}

static void call_print(const Rewrite *r, const Callee *callee) {
    replace_callee(r, callee, "print");
}

static void call_console(const Rewrite *r, const Callee *callee) {
    replace_callee(r, callee, "console.log");
}

/* A helper that records or formats its argument can often be `print` itself. Few functions of a
 * long text are such helpers, and deleting statements is the quicker way to be rid of them. */
void js_print_instead(const Rewrite *r) {
    enum { TEXT_MAX = 16 * 1024 };
    if (r->tree->text->len > TEXT_MAX) return;
    for (guint i = 0; i < r->scopes->variables->len; i++) {
        const JsVariable *variable = r->scopes->variables->pdata[i];
        if (variable->declaration) continue;
        if (g_str_equal(variable->name, "print")) visit_callees(r, call_print);
        if (g_str_equal(variable->name, "console")) visit_callees(r, call_console);
    }
}

static void append_node(GString *code, const JsTree *tree, const JsNode *node) {
    g_string_append_len(code, js_source(tree, node), js_length(node));
}

/* The argument that `call` passes for the parameter that `name` reads; `name` itself if it reads
 * none; NULL if the argument is missing. */
static const JsNode *argument_for(const Rewrite *r, const JsNode *function, const JsNode *call,
                                  const JsNode *name) {
    const JsVariable *variable = js_variable_of(r->scopes, name);
    if (!variable || variable->scope != function) return name;
    const JsNode *argument = first_argument(call);
    for (const JsNode *p = first_parameter(function); p; p = next_parameter(p)) {
        if (p == variable->declaration) return argument;
        if (argument) argument = js_next_sibling(argument);
    }
    return name;
}

/* Replaces a call by the function's result, with the arguments in the place of the parameters. */
static void substitute_call(const Rewrite *r, const JsNode *function, const JsNode *call,
                            const JsNode *result) {
    g_autoptr(GString) code = g_string_new(NULL);
    size_t copied = result->start;
    const JsNode *shape = result;
    JS_EACH_NODE (node, result) {
        const JsNode *argument = argument_for(r, function, call, node);
        if (argument == node || code->len > INLINED_BYTES_MAX) continue;
        g_string_append_len(code, r->tree->text->str + copied, node->start - copied);
        copied = node->end;
        if (argument && node == result) shape = argument;
        bool wraps = argument && node != result && js_needs_parentheses(r->tree, argument, node);
        g_string_append(code, wraps ? "(" : argument ? "" : "undefined");
        if (argument) append_node(code, r->tree, argument);
        if (wraps) g_string_append_c(code, ')');
    }
    g_string_append_len(code, r->tree->text->str + copied, result->end - copied);
    js_substitute(r, call, shape, code->str);
}

static void inline_expression(const Rewrite *r, const Callee *callee, const JsNode *result) {
    if (callee->calls->len * js_length(result) > INLINED_BYTES_MAX) return;
    for (guint i = 0; i < callee->calls->len; i++) {
        const JsNode *call = callee->calls->pdata[i];
        if (js_length(call) > INLINED_BYTES_MAX) return;
        if (i && js_contains(callee->calls->pdata[i - 1], call)) return;
    }
    js_begin(r);
    if (callee->definition) js_remove(r, callee->definition);
    for (guint i = 0; i < callee->calls->len; i++)
        substitute_call(r, callee->function, callee->calls->pdata[i], result);
}

/* "var a=1,b=2;" */
static void bind_parameters(GString *code, const JsTree *tree, const JsNode *function,
                            const JsNode *call) {
    const JsNode *argument = first_argument(call);
    for (const JsNode *p = first_parameter(function); p; p = next_parameter(p)) {
        g_string_append(code, p == first_parameter(function) ? "var " : ",");
        append_node(code, tree, argument && p->kind == NODE_DEFAULT_PATTERN ? p + 1 : p);
        if (argument) append_node(g_string_append_c(code, '='), tree, argument);
        if (argument) argument = js_next_sibling(argument);
        if (!next_parameter(p)) g_string_append_c(code, ';');
    }
}

/* Moves a function's statements in front of the statement that holds its only call. */
static void inline_statements(const Rewrite *r, const Callee *callee, const JsNode *body) {
    const JsNode *call = callee->calls->pdata[0], *statement = call, *last = js_last_child(body);
    if (!last || js_length(call) > INLINED_BYTES_MAX) return;
    while (statement->up && (!js_is_statement(statement) || statement->role == ROLE_INITIALIZER))
        statement = js_parent(statement);
    if (callee->definition && js_contains(statement, callee->definition)) return;
    bool braced = !js_holds_statements(js_parent(statement));
    const JsNode *result = last->kind == NODE_RETURN ? js_first_child(last) : NULL;
    g_autoptr(GString) code = g_string_new(braced ? "{" : "");
    bind_parameters(code, r->tree, callee->function, call);
    size_t end = last->kind == NODE_RETURN ? last->start : last->end;
    g_string_append_len(code, js_source(r->tree, body + 1), end - body[1].start);
    if (end == last->end && code->str[code->len - 1] != ';') g_string_append_c(code, ';');

    js_begin(r);
    if (callee->definition) js_remove(r, callee->definition);
    js_splice(r, statement->start, statement->start, code->str);
    if (result)
        js_substitute(r, call, result, NULL);
    else
        js_replace(r, call, "0");
    if (braced) js_splice(r, statement->end, statement->end, "}");
}

static void inline_calls(const Rewrite *r, const Callee *callee) {
    const JsNode *body = js_child(callee->function, ROLE_BODY);
    if (callee->is_recursive || js_length(callee->function) > INLINED_BYTES_MAX) return;
    if (body->kind != NODE_BLOCK) {
        inline_expression(r, callee, js_unparenthesized(body));
        return;
    }
    if (body->size > 2 && body->size == body[1].size + 1 &&
        (body[1].kind == NODE_RETURN || body[1].kind == NODE_EXPRESSION_STATEMENT))
        inline_expression(r, callee, js_unparenthesized(body + 2));
    if (callee->calls->len == 1) inline_statements(r, callee, body);
}

void js_inline_calls(const Rewrite *r) {
    visit_callees(r, inline_calls);
}

static bool is_unread(const Rewrite *r, const JsNode *parameter) {
    const JsVariable *variable = js_variable_of(r->scopes, parameter);
    return !variable || variable->mentions->len == 1;
}

/* An unread parameter goes together with its argument in every call. */
static void delete_with_arguments(const Rewrite *r, const Callee *callee) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (guint i = 0; i < callee->calls->len; i++) {
        if (i && js_contains(callee->calls->pdata[i - 1], callee->calls->pdata[i])) return;
        g_ptr_array_add(arguments, (void *)first_argument(callee->calls->pdata[i]));
    }
    for (const JsNode *p = first_parameter(callee->function); p && p->role != ROLE_PARAMETER;
         p = next_parameter(p)) {
        bool goes = is_unread(r, p);
        if (goes) js_begin(r);
        if (goes) js_remove(r, p);
        for (guint i = 0; i < arguments->len; i++) {
            if (!arguments->pdata[i]) continue;
            if (goes) js_remove(r, arguments->pdata[i]);
            arguments->pdata[i] = (void *)js_next_sibling(arguments->pdata[i]);
        }
    }
}

void js_delete_parameters(const Rewrite *r) {
    visit_callees(r, delete_with_arguments);
    for (const JsNode *node = r->tree->nodes + r->tree->count - 1; node->up; node--) {
        if (js_parent(node)->kind != NODE_PARAMETERS || !is_unread(r, node)) continue;
        js_begin(r);
        js_remove(r, node);
    }
}
