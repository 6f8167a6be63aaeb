/* Fits the grammar to a dialect. No row is removed, so a choice tree means the same on every
 * target; a row that the target cannot run needs NEED_ABSENT, which is never allowed. */
#include "lang/js/gen/dialect.h"

#include <string.h>

#include "base/text.h"

/* What a row needs if a menu in it cannot do without. */
static const uint64_t inherited = NEED_UNSTABLE | NEED_LOOSE | NEED_COMPARED | NEED_TAINTS |
                                  NEED_ONCE | NEED_ALONE | NEED_ABSENT |
                                  -(uint64_t)NEED_FIRST_DECLARED;

enum { FIRST_ROWS_MAX = 100 }; /* a longer chain of them is a circle */

static uint64_t rule_needs(const JsDialect *dialect, const Rule *rule, unsigned chain);

/* Those of a menu's first row, or of the first alternative that the target has. */
static uint64_t symbol_needs(const JsDialect *dialect, const Symbol *symbol, unsigned chain) {
    if (symbol->native) return 0;
    if (chain > FIRST_ROWS_MAX && symbol->name)
        g_error("the first row of %s leads in a circle", symbol->name);
    uint64_t needs = NEED_ABSENT;
    for (guint i = 0; i < (symbol->name ? 1 : symbol->rules->len) && needs & NEED_ABSENT; i++)
        needs = rule_needs(dialect, symbol_rule(symbol, i), chain + 1);
    return needs & inherited;
}

static uint64_t rule_needs(const JsDialect *dialect, const Rule *rule, unsigned chain) {
    uint64_t needs = rule->needs;
    if (rule->settled && !dialect_has(dialect, rule->settled)) needs |= NEED_LOOSE;
    for (guint i = 0; i < rule->has->len; i++)
        if (!dialect_has(dialect, rule->has->pdata[i])) return NEED_ABSENT;
    for (guint i = 0; i < rule->lacks->len; i++)
        if (dialect_has(dialect, rule->lacks->pdata[i])) return NEED_ABSENT;
    uint64_t granted = 0; /* by the scopes that the row itself opens */
    for (guint i = 0; i < rule->part_count; i++) {
        const Part *part = &rule->parts[i];
        if (part->kind == PART_ENTER) granted |= part->context->adds;
        if (part->symbol && part->kind != PART_DECLARE)
            needs |= symbol_needs(dialect, part->symbol, chain) & ~granted;
    }
    return needs;
}

/* A row that only leads to another type adds no depth. */
static bool rule_nests(const Rule *rule) {
    for (guint i = 0; i < rule->part_count; i++) {
        const Part *part = &rule->parts[i];
        if (!part->symbol || !part->symbol->nests || part->kind == PART_DECLARE) continue;
        if (rule->part_count > 1 || !part->symbol->is_type || !rule->owner->is_type) return true;
        return !type_is(part->symbol, rule->owner);
    }
    return false;
}

/* What the rows in a declared scope are after is two features at once, which is seldom a new edge.
 */
static bool is_steady(const Symbol *menu, uint64_t needs) {
    return needs >= NEED_FIRST_DECLARED ||
           (menu->name && g_hash_table_contains(grammar_get()->steady, menu->name));
}

static Menu fit_menu(const JsDialect *dialect, const Symbol *symbol) {
    Offer *offers = g_new(Offer, symbol->rules->len);
    for (guint i = 0; i < symbol->rules->len; i++) {
        const Rule *rule = symbol_rule(symbol, i);
        uint64_t needs = rule_needs(dialect, rule, 0);
        if (i && symbol->name && rule_nests(rule)) needs |= NEED_DEPTH;
        uint32_t weight = needs & NEED_ABSENT ? 0 : rule->weight;
        offers[i] = (Offer){{rule->template, weight, needs, is_steady(symbol, needs)}, rule};
    }
    return (Menu){symbol->name, offers, sizeof *offers, symbol->rules->len};
}

static BuiltIn describe_built_in(const Fit *fit, const char *path) {
    const Grammar *grammar = grammar_get();
    const char *prototype = strstr(path, ".prototype");
    if (!prototype) return (BuiltIn){path};
    g_autofree char *owner = g_strndup(path, prototype - path);
    g_autofree char *holder = g_strconcat(owner, ".prototype", NULL);
    BuiltIn built_in = {path, text_intern(owner)};
    for (guint i = 0; i < grammar->symbols->len && !built_in.receiver; i++) {
        const Symbol *type = grammar->symbols->pdata[i];
        if (!g_strcmp0(type->prototype, holder) && fit_has(fit, type)) built_in.receiver = type;
    }
    return built_in;
}

static bool is_avoided(const char *path) {
    g_autofree char *global = g_strndup(path, strcspn(path, "."));
    GHashTable *avoided = grammar_get()->avoided;
    return g_hash_table_contains(avoided, path) || g_hash_table_contains(avoided, global);
}

static void list_built_ins(const JsDialect *dialect, Fit *fit) {
    for (guint i = 0; i < dialect->functions->len; i++) {
        const char *path = dialect->functions->pdata[i];
        if (!dialect_has(dialect, path) || is_avoided(path)) continue;
        BuiltIn built_in = describe_built_in(fit, path);
        const char *dot = strrchr(path, '.');
        g_hash_table_add(dot ? fit->members : fit->globals, (char *)(dot ? dot + 1 : path));
        bool listed = g_hash_table_contains(grammar_get()->listed, path);
        g_array_insert_val(fit->built_ins, listed ? fit->built_ins->len : fit->unlisted++,
                           built_in);
    }
    fit->built_in_ids = g_new(uint32_t, fit->built_ins->len);
    for (guint i = 0; i < fit->built_ins->len; i++)
        fit->built_in_ids[i] = g_str_hash(g_array_index(fit->built_ins, BuiltIn, i).path);
}

static Fit *fit_new(const JsDialect *dialect) {
    const GPtrArray *symbols = grammar_get()->symbols;
    Fit *fit = g_new(Fit, 1);
    *fit = (Fit){g_new(Menu, symbols->len), g_array_new(false, false, sizeof(BuiltIn))};
    fit->globals = g_hash_table_new(g_str_hash, g_str_equal);
    fit->members = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < symbols->len; i++) fit->menus[i] = fit_menu(dialect, symbols->pdata[i]);
    list_built_ins(dialect, fit);
    return fit;
}

static void fit_free(Fit *fit) {
    for (guint i = 0; i < grammar_get()->symbols->len; i++) g_free((void *)fit->menus[i].rows);
    g_free(fit->menus);
    g_array_unref(fit->built_ins);
    g_free(fit->built_in_ids);
    g_hash_table_unref(fit->globals);
    g_hash_table_unref(fit->members);
    g_free(fit);
}

static int fits_differ(const void *left, const void *right) {
    const Fit *one = left, *other = right;
    const GPtrArray *symbols = grammar_get()->symbols;
    for (guint i = 0; i < symbols->len; i++)
        for (size_t row = 0; row < one->menus[i].count; row++)
            if (fit_offer(one, symbols->pdata[i], row)->option.needs !=
                fit_offer(other, symbols->pdata[i], row)->option.needs)
                return true;
    if (one->built_ins->len != other->built_ins->len) return true;
    for (guint i = 0; i < one->built_ins->len; i++)
        if (!g_str_equal(g_array_index(one->built_ins, BuiltIn, i).path,
                         g_array_index(other->built_ins, BuiltIn, i).path))
            return true;
    return false;
}

Fit *fit_get(const JsDialect *dialect) {
    G_LOCK_DEFINE_STATIC(fits);
    static GSList *fits;
    Fit *made = fit_new(dialect);
    G_LOCK(fits);
    GSList *known = g_slist_find_custom(fits, made, fits_differ);
    if (known)
        fit_free(made);
    else
        known = fits = g_slist_prepend(fits, made);
    G_UNLOCK(fits);
    return known->data;
}
