/* Asks a target what it has, and keeps the answer as a set of names. */
#include "lang/js/gen/dialect.h"

#include <string.h>

#include "base/asset.h"
#include "base/text.h"
#include "lang/js/gen/focus.h"
#include "lang/js/gen/seeds/seeds.h"
#include "lang/js/gen/shell.h"

static const char answer_start[] = "quarrel-dialect\n", answer_end[] = "\nend-of-dialect";

char *js_dialect_probe(bool (*survives)(void *context, const char *script), void *context) {
    const GArray *features = grammar_get()->features;
    GString *script = g_string_new(asset_find("drivers/js/dialect.js")->text);
    g_string_append(script, "reportDialect(this, {\n");
    for (guint i = 0; i < features->len; i++) {
        const Feature *feature = &g_array_index(features, Feature, i);
        g_autofree char *code = g_strescape(feature->code, NULL);
        g_autofree char *alone = g_strdup_printf("try { Function(\"%s\")(); } catch (e) {}", code);
        if (survives && !survives(context, alone)) continue;
        g_string_append_printf(script, "  \"%s\": \"%s\",\n", feature->name, code);
    }
    g_string_append(script, "}, [");
    g_autoptr(GList) globals =
        g_list_sort(g_hash_table_get_keys(grammar_get()->globals), (GCompareFunc)strcmp);
    for (GList *name = globals; name; name = name->next)
        g_string_append_printf(script, "\"%s\"%s", (char *)name->data, name->next ? ", " : "");
    g_string_append(script, "]);\n");
    return g_string_free(script, false);
}

static int compare_paths(gconstpointer a, gconstpointer b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

JsDialect *js_dialect_read(const char *output) {
    const char *start = strstr(output, answer_start);
    const char *end = start ? strstr(start, answer_end) : NULL;
    if (!end) return NULL;
    JsDialect *dialect = g_new(JsDialect, 1);
    *dialect = (JsDialect){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    g_autofree char *answer = g_strndup(start, end - start);
    g_auto(GStrv) words = g_strsplit(answer, "\n", -1);
    for (char **word = words + 1; *word; word++) {
        bool is_function = g_str_has_suffix(*word, "()");
        (*word)[strcspn(*word, "(")] = '\0';
        char *name = (char *)text_intern(*word);
        if (g_hash_table_add(dialect->names, name) && is_function)
            g_ptr_array_add(dialect->functions, name);
    }
    g_ptr_array_sort(dialect->functions, compare_paths);
    const GPtrArray *groups = grammar_get()->groups;
    for (guint i = 0; i < groups->len; i++) g_hash_table_add(dialect->names, groups->pdata[i]);
    return dialect;
}

void js_dialect_free(JsDialect *dialect) {
    if (!dialect) return;
    g_hash_table_unref(dialect->names);
    g_ptr_array_unref(dialect->functions);
    if (dialect->shell_functions) g_ptr_array_unref(dialect->shell_functions);
    g_strfreev(dialect->flag_pool);
    g_strfreev(dialect->memory_limit);
    if (dialect->focus) focus_free(dialect->focus);
    if (dialect->seeds) seeds_free(dialect->seeds);
    g_free(dialect);
}

bool js_dialect_add_seed(JsDialect *dialect, const char *path, GBytes *text) {
    if (!dialect->seeds) dialect->seeds = seeds_new();
    if (!seeds_add(dialect->seeds, path, text)) return false;
    g_hash_table_add(dialect->names, "seeds");
    dialect->fit = NULL;
    return true;
}

void js_dialect_take_flags(JsDialect *dialect, const Listing *listing, GStrv pool) {
    dialect->listing = listing;
    dialect->flag_pool = pool;
}

void js_dialect_add(JsDialect *dialect, const char *name) {
    g_hash_table_add(dialect->names, (char *)text_intern(name));
    dialect->fit = NULL;
}

void js_dialect_take_memory_limit(JsDialect *dialect, GStrv flags) {
    dialect->memory_limit = flags;
    js_dialect_add(dialect, "memory_limit");
}

void js_dialect_start_cheaply(JsDialect *dialect) {
    js_dialect_add(dialect, "shared_realms");
}

/* Probing lists no member that comes from Object.prototype or Function.prototype. */
bool dialect_has(const JsDialect *dialect, const char *name) {
    if (g_hash_table_contains(dialect->names, name)) return true;
    const char *member = strrchr(name, '.');
    if (!member) return false;
    g_autofree char *owner = g_strndup(name, member - name);
    bool is_function =
        g_ptr_array_find_with_equal_func(dialect->functions, owner, g_str_equal, NULL);
    if (!is_function && !g_str_has_suffix(owner, ".prototype")) return false;
    g_autofree char *inherited =
        g_strconcat(is_function ? "Function" : "Object", ".prototype", member, NULL);
    return g_hash_table_contains(dialect->names, inherited);
}

const Fit *dialect_fit(const JsDialect *dialect) {
    Fit **fit = (Fit **)&dialect->fit;
    if (g_once_init_enter(fit)) g_once_init_leave(fit, fit_get(dialect));
    return *fit;
}

static gboolean is_missing_from(gpointer name, G_GNUC_UNUSED gpointer value, gpointer names) {
    return !g_hash_table_contains(names, name);
}

void js_dialect_intersect(JsDialect *dialect, const JsDialect *other) {
    g_hash_table_foreach_remove(dialect->names, is_missing_from, other->names);
    dialect->fit = NULL;
}

/* The groups that the dialect has, or lacks; all of them if it is NULL. */
static char *list_groups(const JsDialect *dialect, bool on) {
    const GPtrArray *groups = grammar_get()->groups;
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++)
        if (!dialect || dialect_has(dialect, groups->pdata[i]) == on)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", (char *)groups->pdata[i]);
    return g_string_free(list, false);
}

/* Switches off the groups that are in the list, or those that are not. */
static bool drop_groups(JsDialect *dialect, const char *list, bool listed, GError **error) {
    GPtrArray *groups = grammar_get()->groups;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        if (g_ptr_array_find_with_equal_func(groups, g_strstrip(*name), g_str_equal, NULL))
            continue;
        g_autofree char *known = list_groups(NULL, true);
        return error_set(error, "there is no feature group '%s'; choose from %s", *name, known);
    }
    for (guint i = 0; i < groups->len; i++)
        if (g_strv_contains((const char *const *)names, groups->pdata[i]) == listed)
            g_hash_table_remove(dialect->names, groups->pdata[i]);
    dialect->fit = NULL;
    return true;
}

bool js_dialect_select(JsDialect *dialect, const char *without, const char *only, GError **error) {
    return (!without || drop_groups(dialect, without, true, error)) &&
           (!only || drop_groups(dialect, only, false, error));
}

static void describe_syntax(const JsDialect *dialect, GString *text) {
    const GArray *features = grammar_get()->features;
    g_autoptr(GString) missing = g_string_new(NULL);
    unsigned present = 0;
    for (guint i = 0; i < features->len; i++) {
        const char *name = g_array_index(features, Feature, i).name;
        if (dialect_has(dialect, name))
            present++;
        else
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "; lacks ", name);
    }
    bool brief = present < features->len / 2;
    g_string_append_printf(text, "  syntax: %u of %u features beyond ES5%s\n", present,
                           features->len, brief ? "" : missing->str);
}

static void describe_rules(const Fit *fit, GString *text) {
    const GPtrArray *symbols = grammar_get()->symbols;
    unsigned present = 0, all = 0;
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *symbol = symbols->pdata[i];
        for (guint row = 0; symbol->name && row < symbol->rules->len; row++) {
            if (symbol_rule(symbol, row)->owner != symbol) continue;
            present += !(fit_needs(fit, symbol, row) & NEED_ABSENT);
            all++;
        }
    }
    g_string_append_printf(text, "  rules: %u of %u apply\n", present, all);
}

void js_dialect_describe(const JsDialect *dialect, GString *text) {
    const Fit *fit = dialect_fit(dialect);
    describe_syntax(dialect, text);
    g_string_append_printf(text,
                           "  built-ins: %u functions, %u of them called without a signature\n",
                           fit->built_ins->len, fit->unlisted);
    js_describe_shell_functions(dialect, text);
    describe_rules(fit, text);
    g_autofree char *off = list_groups(dialect, false);
    if (*off) g_string_append_printf(text, "  switched off: %s\n", off);
}
