/* What follows from the rows once all are read: the order of types, the methods that rules call,
 * the menus that are made from other menus, and which menus can nest. */
#include "lang/js/gen/grammar.h"

static void mark_above(Symbol *type, const Symbol *above) {
    type->is_a[above->type_number] = true;
    for (guint i = 0; i < above->parents->len; i++) mark_above(type, above->parents->pdata[i]);
}

static void order_types(Grammar *grammar) {
    unsigned count = 0;
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        if (symbol->is_type) symbol->type_number = count++;
    }
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        if (!symbol->is_type) continue;
        mark_above(symbol, symbol);
        mark_above(symbol, grammar->any);
    }
}

const Part *rule_subject(const Rule *rule) {
    for (guint i = 0; rule->part_count > 1 && i < rule->part_count; i++) {
        const Part *part = &rule->parts[i];
        if (part->kind == PART_TEXT || part->kind == PART_NAME) continue;
        bool open = part->kind == PART_HOLE || part->kind == PART_DEFINE;
        if (open && part->symbol->is_type)
            return part->flags & (HOLE_NEW | HOLE_ASSIGNABLE) ? NULL : part;
        if (part->kind != PART_HOLE || part->symbol->name) return NULL;
    }
    return NULL;
}

/* Files the rules of a menu under the types that they operate on. */
static void index_uses(Grammar *grammar, const Symbol *menu) {
    for (guint i = 0; i < menu->rules->len; i++) {
        const Part *subject = rule_subject(symbol_rule(menu, i));
        if (!subject) continue;
        Symbol *type = (Symbol *)subject->symbol;
        g_autofree char *name = g_strconcat(type->name, " use", NULL);
        type->uses = grammar_symbol(grammar, name);
        type->uses->defined = true;
        g_ptr_array_add(type->uses->rules, menu->rules->pdata[i]);
    }
}

/* The menu `value` leads to every row of every type, each as often as its weight says. */
static void offer_values(Grammar *grammar, const Symbol *type) {
    uint32_t weight = 0;
    for (guint i = 0; i < type->rules->len; i++) {
        const Rule *rule = symbol_rule(type, i);
        const Symbol *sole = rule->part_count == 1 ? rule->parts[0].symbol : NULL;
        if (!sole || !sole->is_type) weight += MIN(rule->weight, 4 * DEFAULT_WEIGHT);
    }
    g_autofree char *template = g_strdup_printf("@%s^", type->name);
    if (weight)
        template_parse(grammar, grammar_symbol(grammar, "value"), template)->weight = weight;
}

/* What is called on a literal or on the result of a call is taken for a method of one of these, if
 * other rules know one of that name. */
static void require_methods(const Grammar *grammar, const Rule *rule) {
    static const char *const holders[] = {"Array.prototype.", "String.prototype.",
                                          "DataView.prototype.", "Promise."};
    for (guint i = 0; i < rule->members->len; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(holders); k++) {
            g_autofree char *path = g_strconcat(holders[k], rule->members->pdata[i], NULL);
            char *listed = g_hash_table_lookup(grammar->listed, path);
            if (listed) g_ptr_array_add(rule->has, listed);
        }
    }
}

static bool has_nesting_part(const Symbol *symbol) {
    for (guint r = 0; r < symbol->rules->len; r++) {
        const Rule *rule = symbol_rule(symbol, r);
        for (guint p = 0; p < rule->part_count; p++)
            if (rule->parts[p].symbol && rule->parts[p].symbol->nests) return true;
    }
    return false;
}

/* Takes every menu to nest, and then clears those that lead only to cleared ones. */
static void find_nesting(Grammar *grammar) {
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        symbol->nests = !symbol->native || !native_is_leaf(symbol->name);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (guint i = 0; i < grammar->symbols->len; i++) {
            Symbol *symbol = grammar->symbols->pdata[i];
            if (!symbol->nests || symbol->native || symbol->is_type || has_nesting_part(symbol))
                continue;
            symbol->nests = false;
            changed = true;
        }
    }
}

void grammar_derive(Grammar *grammar) {
    order_types(grammar);
    for (guint i = 0, count = grammar->symbols->len; i < count; i++) {
        const Symbol *symbol = grammar->symbols->pdata[i];
        for (guint row = 0; row < symbol->rules->len; row++)
            if (symbol_rule(symbol, row)->owner == symbol)
                require_methods(grammar, symbol_rule(symbol, row));
        if (symbol->is_type || symbol == grammar->statement) index_uses(grammar, symbol);
        if (symbol->is_type) offer_values(grammar, symbol);
    }
    find_nesting(grammar);
}
