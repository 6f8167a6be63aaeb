/* Names in the order of their first use, so that two reductions of one cause end in one text. */
#include "lang/js/syntax/passes.h"

#include <string.h>

/* The letters of `alphabet`, then the same with 1, 2 and so on, leaving out those in `taken`. */
static char *next_name(const char *alphabet, unsigned *counter, GHashTable *taken) {
    for (;;) {
        unsigned letter = *counter % strlen(alphabet), round = *counter / strlen(alphabet);
        ++*counter;
        char *name = g_strdup_printf("%c%.0u", alphabet[letter], round);
        if (!g_hash_table_contains(taken, name)) return name;
        g_free(name);
    }
}

static void rename_variable(const Rewrite *r, const JsVariable *variable, const char *name) {
    if (g_str_equal(variable->name, name)) return;
    g_autofree char *pair = g_strconcat(variable->name, ":", name, NULL);
    for (guint i = 0; i < variable->mentions->len; i++) {
        const JsNode *mention = js_mention(variable, i);
        js_replace(r, mention, mention->kind == NODE_IDENTIFIER ? name : pair);
    }
}

static bool is_own(const JsVariable *variable) {
    const JsNode *first = js_mention(variable, 0);
    return variable->declaration ||
           (first->role == ROLE_LEFT && js_parent(first)->kind == NODE_ASSIGNMENT);
}

void js_rename_variables(const Rewrite *r) {
    static const char alphabet[] = "abcdefghijkmnopqrstuvw";
    const GPtrArray *variables = r->scopes->variables;
    g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < variables->len; i++) {
        JsVariable *variable = variables->pdata[i];
        g_hash_table_add(all, variable->name);
        if (!is_own(variable)) g_hash_table_add(globals, variable->name);
    }
    js_begin(r);
    for (unsigned i = 0, counter = 0; i < variables->len; i++) {
        if (!is_own(variables->pdata[i])) continue;
        g_autofree char *name = next_name(alphabet, &counter, globals);
        rename_variable(r, variables->pdata[i], name);
    }
    /* One name may matter, to eval or to the test. Then the others go one by one. */
    for (unsigned i = 0, counter = 0; i < variables->len; i++) {
        const JsVariable *variable = variables->pdata[i];
        if (!is_own(variable) || strlen(variable->name) == 1) continue;
        g_autofree char *name = next_name(alphabet, &counter, all);
        if (strlen(name) >= strlen(variable->name)) continue;
        js_begin(r);
        rename_variable(r, variable, name);
    }
}

/* A property, private name or label, with every node that spells it. */
typedef struct {
    char *name;
    GPtrArray *mentions;
    bool is_data; /* not only called, as the method of a built-in would be */
} Property;

static void property_free(void *data) {
    Property *property = data;
    g_free(property->name);
    g_ptr_array_unref(property->mentions);
    g_free(property);
}

static GPtrArray *find_properties(const JsTree *tree, GHashTable *by_name) {
    GPtrArray *properties = g_ptr_array_new_with_free_func(property_free);
    JS_EACH_NODE (node, tree->nodes) {
        if (node->kind != NODE_PROPERTY && node->kind != NODE_PRIVATE_NAME &&
            node->kind != NODE_LABEL)
            continue;
        g_autofree char *name = g_strndup(js_source(tree, node), js_length(node));
        Property *property = g_hash_table_lookup(by_name, name);
        if (!property) {
            property = g_new(Property, 1);
            *property = (Property){g_steal_pointer(&name), g_ptr_array_new()};
            g_hash_table_insert(by_name, property->name, property);
            g_ptr_array_add(properties, property);
        }
        g_ptr_array_add(property->mentions, (void *)node);
        const JsNode *parent = js_parent(node);
        property->is_data |= parent->kind != NODE_MEMBER || !js_call_of(parent);
    }
    return properties;
}

void js_rename_properties(const Rewrite *r) {
    static const char alphabet[] = "xyzwvu";
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) properties = find_properties(r->tree, by_name);
    unsigned counter = 0;
    g_autofree char *name = next_name(alphabet, &counter, by_name);
    /* One new name at a time, so that none is lost to a property that must keep its own. */
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        const char *bare = property->name + (*property->name == '#');
        bool is_short = strlen(bare) <= strlen(name) && strchr(alphabet, *bare);
        if (!property->is_data || is_short) continue;
        js_begin(r);
        for (guint k = 0; k < property->mentions->len; k++) {
            const JsNode *mention = property->mentions->pdata[k];
            edits_extend(r->edits, mention->start + (bare - property->name), mention->end, name,
                         strlen(name));
        }
    }
}
