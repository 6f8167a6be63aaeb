/* Scopes in two linear walks. The first gives each scope its variables. The second keeps a table
 * of the names that are visible, and looks each mention up in it. */
#include "lang/js/syntax/scope.h"

#include <string.h>

static bool is_name(const JsNode *node) {
    return node->kind == NODE_IDENTIFIER || node->kind == NODE_SHORTHAND ||
           node->kind == NODE_SHORTHAND_PATTERN;
}

static bool is_pattern_part(const JsNode *node) {
    switch (js_parent(node)->kind) {
    case NODE_ARRAY_PATTERN:
    case NODE_OBJECT_PATTERN:
    case NODE_REST_PATTERN: return true;
    case NODE_PAIR_PATTERN: return node->role == ROLE_VALUE;
    case NODE_DEFAULT_PATTERN:
    case NODE_SHORTHAND_DEFAULT: return node->role == ROLE_LEFT;
    default: return false;
    }
}

bool js_is_target(const JsNode *node) {
    while (js_parent(node)->kind == NODE_PARENTHESES) node = js_parent(node);
    const JsNode *parent = js_parent(node);
    if (parent->kind == NODE_BINARY) return false;
    return is_pattern_part(node) || parent->kind == NODE_UPDATE ||
           parent->kind == NODE_PARAMETERS || node->role == ROLE_LEFT || node->role == ROLE_NAME ||
           node->role == ROLE_PARAMETER;
}

/* The nearest scopes around a node, as indexes. */
typedef struct {
    uint32_t function, block;
} Around;

typedef struct {
    JsScopes *scopes;
    const JsNode *root;
    GPtrArray *declared; /* JsVariable, one for each declaration until they are merged */
    GHashTable *visible; /* name -> JsVariable */
    GPtrArray *open;     /* JsVariable: the visible ones, innermost last */
} Resolver;

static JsVariable *variable_new(const JsTree *tree, const JsNode *name, const JsNode *scope) {
    JsVariable *variable = g_new0(JsVariable, 1);
    variable->scope = scope;
    variable->name = g_strndup(js_source(tree, name), js_length(name));
    variable->mentions = g_ptr_array_new();
    return variable;
}

static void variable_free(void *data) {
    JsVariable *variable = data;
    g_ptr_array_unref(variable->mentions);
    g_free(variable->name);
    g_free(variable);
}

/* The keyword before a for-in loop's variable is no node: this is its last letter, or else '('. */
static char letter_before(const JsTree *tree, const JsNode *node) {
    const char *at = js_source(tree, node) - 1;
    while (g_ascii_isspace(*at)) at--;
    return *at;
}

static void declare(Resolver *resolver, const JsNode *name, const Around *around) {
    const JsTree *tree = resolver->scopes->tree;
    const JsNode *target = name;
    while (is_pattern_part(target)) target = js_parent(target);
    const JsNode *owner = js_parent(target), *scope = NULL;
    const JsNode *function = resolver->root + around[owner - resolver->root].function;
    const JsNode *block = resolver->root + around[owner - resolver->root].block;
    bool lexical = false;
    if (owner->kind == NODE_PARAMETERS) {
        scope = function;
    } else if (owner->kind == NODE_FOR_IN && target->role == ROLE_LEFT) {
        lexical = letter_before(tree, target) == 't';
        scope = lexical ? owner : letter_before(tree, target) == 'r' ? function : NULL;
    } else if (target->role == ROLE_NAME && owner->kind != NODE_OTHER) {
        lexical = js_parent(owner)->kind == NODE_LEXICAL || owner->kind == NODE_CLASS_DECLARATION;
        scope = lexical ? block : js_is_expression(owner) ? owner : function;
    } else if (target->role == ROLE_PARAMETER) {
        scope = owner;
    }
    if (!scope) return;
    JsVariable *variable = variable_new(tree, name, scope);
    variable->declaration = name;
    variable->lexical = lexical;
    g_ptr_array_add(resolver->declared, variable);
}

static bool opens_block_scope(const JsNode *node) {
    if (node->kind == NODE_BLOCK) return !js_is_function(js_parent(node));
    return js_is_loop(node) || js_is_function(node) || node->kind == NODE_SWITCH_BODY;
}

static int by_scope(const void *left, const void *right) {
    const JsVariable *a = *(JsVariable *const *)left, *b = *(JsVariable *const *)right;
    return (a->scope > b->scope) - (a->scope < b->scope);
}

static void find_declarations(Resolver *resolver) {
    const JsNode *root = resolver->root;
    g_autofree Around *around = g_new0(Around, root->size);
    JS_EACH_NODE (node, root) {
        const JsNode *parent = js_parent(node);
        Around *here = &around[node - root];
        *here = around[parent - root];
        if (js_is_function(parent) || parent->kind == NODE_STATIC_BLOCK)
            here->function = parent - root;
        if (opens_block_scope(parent)) here->block = parent - root;
        if (is_name(node)) declare(resolver, node, around);
    }
    g_ptr_array_sort(resolver->declared, by_scope);
}

static void open_variable(Resolver *resolver, JsVariable *variable) {
    JsVariable *earlier = g_hash_table_lookup(resolver->visible, variable->name);
    if (earlier && earlier->scope == variable->scope && earlier->declaration) {
        bool is_own_name = js_parent(earlier->declaration) == earlier->scope;
        resolver->scopes->has_clash |= (earlier->lexical || variable->lexical) && !is_own_name;
        variable_free(variable);
        return;
    }
    variable->shadowed = earlier;
    g_hash_table_insert(resolver->visible, variable->name, variable);
    g_ptr_array_add(resolver->open, variable);
}

static void close_scopes_before(Resolver *resolver, const JsNode *node) {
    while (resolver->open->len) {
        JsVariable *variable = resolver->open->pdata[resolver->open->len - 1];
        if (node < variable->scope + variable->scope->size) return;
        g_ptr_array_set_size(resolver->open, resolver->open->len - 1);
        if (variable->shadowed)
            g_hash_table_replace(resolver->visible, variable->shadowed->name, variable->shadowed);
        else
            g_hash_table_remove(resolver->visible, variable->name);
        if (!variable->mentions->len) variable_free(variable);
    }
}

static void mention(Resolver *resolver, const JsNode *node, GString *name) {
    JsScopes *scopes = resolver->scopes;
    g_string_append_len(g_string_truncate(name, 0), js_source(scopes->tree, node), js_length(node));
    JsVariable *variable = g_hash_table_lookup(resolver->visible, name->str);
    if (!variable) {
        variable = variable_new(scopes->tree, node, resolver->root);
        g_hash_table_insert(resolver->visible, variable->name, variable);
    }
    /* A `var` cannot rise past a `let` of the same name. */
    if (variable->lexical && node->role == ROLE_NAME &&
        js_parent(js_parent(node))->kind == NODE_VAR)
        scopes->has_clash = true;
    if (!variable->mentions->len) g_ptr_array_add(scopes->variables, variable);
    g_ptr_array_add(variable->mentions, (void *)node);
    scopes->by_node[node - resolver->root] = variable;
}

JsScopes *js_scopes_new(const JsTree *tree) {
    JsScopes *scopes = g_new(JsScopes, 1);
    *scopes = (JsScopes){tree, g_ptr_array_new_with_free_func(variable_free),
                         g_new0(JsVariable *, tree->count)};
    g_autoptr(GPtrArray) declared = g_ptr_array_new();
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GHashTable) visible = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    Resolver resolver = {scopes, tree->nodes, declared, visible, open};
    find_declarations(&resolver);
    guint next = 0;
    JS_EACH_NODE (node, tree->nodes) {
        close_scopes_before(&resolver, node);
        while (next < declared->len && ((JsVariable *)declared->pdata[next])->scope == node)
            open_variable(&resolver, declared->pdata[next++]);
        if (is_name(node)) mention(&resolver, node, name);
    }
    close_scopes_before(&resolver, tree->nodes + tree->count);
    return scopes;
}

void js_scopes_free(JsScopes *scopes) {
    g_ptr_array_unref(scopes->variables);
    g_free(scopes->by_node);
    g_free(scopes);
}
