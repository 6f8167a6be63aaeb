/* Reads the .rules files: declarations first, then rows, then what follows from them. */
#include "lang/js/gen/grammar.h"

#include <stdlib.h>
#include <string.h>

#include "base/asset.h"

enum { DEFAULT_WEIGHT = 10 };

static const struct {
    const char *name;
    uint64_t need;
} tags[] = {
    {"unstable", NEED_UNSTABLE}, {"loose", NEED_LOOSE},     {"compared", NEED_COMPARED},
    {"taints", NEED_TAINTS},     {"sloppy", NEED_SLOPPY},   {"return", NEED_RETURN},
    {"continue", NEED_CONTINUE}, {"break", NEED_BREAK},     {"yield", NEED_YIELD},
    {"await", NEED_AWAIT},       {"this", NEED_THIS},       {"arguments", NEED_ARGUMENTS},
    {"super", NEED_SUPER},       {"private", NEED_PRIVATE}, {"module", NEED_MODULE},
    {"guarded", NEED_GUARDED},   {"once", NEED_ONCE},       {"loop", NEED_LOOP},
    {"faults", NEED_FAULTS},     {"odd", NEED_ODD},
};

static char *keep(const char *text) {
    return (char *)g_intern_string(text);
}

Symbol *grammar_symbol(Grammar *grammar, const char *name) {
    Symbol *symbol = name ? g_hash_table_lookup(grammar->by_name, name) : NULL;
    if (symbol) return symbol;
    symbol = g_new0(Symbol, 1);
    symbol->name = keep(name);
    symbol->index = grammar->symbols->len;
    symbol->rules = g_ptr_array_new();
    symbol->native = name ? js_native(name) : NULL;
    symbol->defined = !name || symbol->native;
    symbol->kind = node_kind(name ? name : "either", 0);
    g_ptr_array_add(grammar->symbols, symbol);
    if (name) g_hash_table_insert(grammar->by_name, keep(name), symbol);
    return symbol;
}

/* A file's lines, without comments, and with indented ones joined to the line above. */
static void add_lines(GPtrArray *lines, const char *text) {
    g_auto(GStrv) raw = g_strsplit(text, "\n", -1);
    for (char **line = raw; *line; line++) {
        bool continues = **line == ' ';
        if (!*g_strstrip(*line) || (**line == '#' && !continues)) continue;
        g_autofree char *above = continues ? g_ptr_array_steal_index(lines, lines->len - 1) : NULL;
        g_ptr_array_add(lines, above ? g_strjoin(" ", above, *line, NULL) : g_strdup(*line));
    }
    g_ptr_array_add(lines, g_strdup("group"));
}

static char **words_of(const char *text, size_t length) {
    g_autofree char *copy = g_strndup(text, length);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char *rest = NULL;
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        g_strv_builder_add(words, word);
    return g_strv_builder_end(words);
}

/* type NAME [PROTOTYPE] [< PARENT...] */
static void declare_type(Grammar *grammar, char **words) {
    Symbol *type = grammar_symbol(grammar, *words++);
    type->is_type = true;
    if (!type->parents) type->parents = g_ptr_array_new();
    if (*words && **words != '<') type->prototype = keep(*words++);
    if (*words)
        while (*++words) g_ptr_array_add(type->parents, grammar_symbol(grammar, *words));
}

/* feature NAME [TELL...] : CODE. In a tell-tale text, _ stands for a space. */
static void declare_feature(Grammar *grammar, const char *line) {
    const char *code = strstr(line, " : ");
    if (!code) g_error("a feature without code: %s", line);
    g_auto(GStrv) words = words_of(line, code - line);
    Feature feature = {keep(words[1]), keep(code + 3), g_strdupv(words + 2)};
    for (char **tell = feature.tells; *tell; tell++) g_strdelimit(*tell, "_", ' ');
    g_array_append_val(grammar->features, feature);
}

static void add_words(GHashTable *set, char **words) {
    while (*words) g_hash_table_add(set, keep(*words++));
}

/* The := or ::= of a row; NULL for a declaration. */
static const char *row_operator(const char *line) {
    const char *plain = strstr(line, " :="), *defining = strstr(line, " ::=");
    return !plain || (defining && defining < plain) ? defining : plain;
}

static void read_declaration(Grammar *grammar, const char *line) {
    g_auto(GStrv) words = words_of(line, strlen(line));
    if (g_str_equal(words[0], "type") && words[1])
        declare_type(grammar, words + 1);
    else if (g_str_equal(words[0], "feature"))
        declare_feature(grammar, line);
    else if (g_str_equal(words[0], "global"))
        add_words(grammar->globals, words + 1);
    else if (g_str_equal(words[0], "avoid"))
        add_words(grammar->avoided, words + 1);
    else if (!g_str_equal(words[0], "group"))
        g_error("neither a row nor a declaration: %s", line);
    else if (words[1] && !g_ptr_array_find(grammar->groups, keep(words[1]), NULL))
        g_ptr_array_add(grammar->groups, keep(words[1]));
}

static bool is_feature(const Grammar *grammar, const char *name) {
    for (guint i = 0; i < grammar->features->len; i++)
        if (g_str_equal(g_array_index(grammar->features, Feature, i).name, name)) return true;
    return false;
}

static void read_tag(const Grammar *grammar, Rule *rule, const char *tag) {
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        if (!g_str_equal(tags[i].name, tag)) continue;
        rule->needs |= tags[i].need;
        return;
    }
    if (is_feature(grammar, tag))
        g_ptr_array_add(rule->has, keep(tag));
    else if (g_str_has_prefix(tag, "has:"))
        g_ptr_array_add(rule->has, keep(tag + strlen("has:")));
    else if (g_str_has_prefix(tag, "lacks:"))
        g_ptr_array_add(rule->lacks, keep(tag + strlen("lacks:")));
    else if (g_str_has_prefix(tag, "settled:"))
        rule->settled = keep(tag + strlen("settled:"));
    else if (g_ascii_isdigit(*tag))
        rule->weight = strtoul(tag, NULL, 10);
    else
        g_error("unknown tag %s on the row %s", tag, rule->template);
}

static void read_row(Grammar *grammar, const char *line, const char *group) {
    const char *sign = row_operator(line), *template = strchr(sign, '=') + 1;
    g_auto(GStrv) words = words_of(line, sign - line);
    Symbol *menu = grammar_symbol(grammar, words[0]);
    Rule *rule = template_parse(grammar, menu, template + (*template == ' '));
    rule->weight = DEFAULT_WEIGHT;
    for (char **tag = words + 1; *tag; tag++) read_tag(grammar, rule, *tag);
    if (group && is_feature(grammar, group)) g_error("%s is both a group and a feature", group);
    if (group) g_ptr_array_add(rule->has, keep(group));
    if (sign[2] != ':') return;
    if (menu->defined) g_error("the menu %s is defined twice", menu->name);
    menu->defined = true;
    g_ptr_array_insert(menu->rules, 0, g_ptr_array_steal_index(menu->rules, menu->rules->len - 1));
}

static void mark_above(Symbol *type, const Symbol *above) {
    if (!above->is_type) g_error("%s is above %s, but is no type", above->name, type->name);
    type->is_a[above->type_number] = true;
    for (guint i = 0; i < above->parents->len; i++) mark_above(type, above->parents->pdata[i]);
}

static void order_types(Grammar *grammar) {
    unsigned count = 0;
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        if (symbol->is_type) symbol->type_number = count++;
    }
    g_assert(count <= TYPES_MAX);
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        if (!symbol->is_type) continue;
        mark_above(symbol, symbol);
        mark_above(symbol, grammar->any);
    }
}

const Part *rule_subject(const Rule *rule) {
    for (guint i = 0; rule->parts->len > 1 && i < rule->parts->len; i++) {
        const Part *part = rule_part(rule, i);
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
        const Symbol *sole = rule->parts->len == 1 ? rule_part(rule, 0)->symbol : NULL;
        if (!sole || !sole->is_type) weight += MIN(rule->weight, 4 * DEFAULT_WEIGHT);
    }
    g_autofree char *template = g_strdup_printf("@%s^", type->name);
    if (weight)
        template_parse(grammar, grammar_symbol(grammar, "value"), template)->weight = weight;
}

static bool has_nesting_part(const Symbol *symbol) {
    for (guint r = 0; r < symbol->rules->len; r++) {
        const Rule *rule = symbol_rule(symbol, r);
        for (guint p = 0; p < rule->parts->len; p++)
            if (rule_part(rule, p)->symbol && rule_part(rule, p)->symbol->nests) return true;
    }
    return false;
}

/* Takes every menu to nest, and then clears those that lead only to cleared ones. */
static void find_nesting(Grammar *grammar) {
    for (guint i = 0; i < grammar->symbols->len; i++) {
        Symbol *symbol = grammar->symbols->pdata[i];
        if (!symbol->defined) g_error("the menu %s is used but not defined", symbol->name);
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

static Grammar *grammar_new(void) {
    Grammar *grammar = g_new(Grammar, 1);
    *grammar = (Grammar){.symbols = g_ptr_array_new(),
                         .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                         .features = g_array_new(false, false, sizeof(Feature)),
                         .groups = g_ptr_array_new(),
                         .globals = g_hash_table_new(g_str_hash, g_str_equal),
                         .avoided = g_hash_table_new(g_str_hash, g_str_equal),
                         .listed = g_hash_table_new(g_str_hash, g_str_equal)};
    grammar->any = grammar_symbol(grammar, "any");
    grammar->primitive = grammar_symbol(grammar, "primitive");
    grammar->number = grammar_symbol(grammar, "number");
    grammar->unknown = grammar_symbol(grammar, "unknown");
    grammar->misfit = grammar_symbol(grammar, "misfit");
    grammar->statement = grammar_symbol(grammar, "statement");
    return grammar;
}

static gpointer grammar_read(G_GNUC_UNUSED gpointer unused) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (const Asset *asset = assets; asset->name; asset++)
        if (g_str_has_prefix(asset->name, "data/js/") && g_str_has_suffix(asset->name, ".rules"))
            add_lines(lines, asset->text);

    Grammar *grammar = grammar_new();
    for (guint i = 0; i < lines->len; i++)
        if (!row_operator(lines->pdata[i])) read_declaration(grammar, lines->pdata[i]);
    order_types(grammar);

    const char *group = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (row_operator(line))
            read_row(grammar, line, group);
        else if (g_str_has_prefix(line, "group"))
            group = strchr(line, ' ') ? strrchr(line, ' ') + 1 : NULL;
    }
    for (guint i = 0, count = grammar->symbols->len; i < count; i++) {
        const Symbol *symbol = grammar->symbols->pdata[i];
        if (symbol->is_type || symbol == grammar->statement) index_uses(grammar, symbol);
        if (symbol->is_type) offer_values(grammar, symbol);
    }
    find_nesting(grammar);
    return grammar;
}

const Grammar *grammar_get(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, grammar_read, NULL);
}
