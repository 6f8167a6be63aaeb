#include "lang/pickler/grammar.h"

#include "base/asset.h"
#include "target/crash/pattern.h"

uint64_t condition_named(const char *name) {
#define CONDITION_NAME(name) #name,
    static const char *const names[] = {CONDITIONS(CONDITION_NAME)};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(names[i], name)) return 1ULL << i;
    return 0;
}

static void set_conditions(Production *row, const char *words) {
    g_auto(GStrv) each = g_strsplit(words ? words : "", " ", 0);
    for (GStrv word = each; *word; word++) {
        uint64_t bit = condition_named(*word + (**word == '+' || **word == '-'));
        if (!bit) g_error("the pickler's grammar has no condition %s", *word);
        *(**word == '+' ? &row->grants : **word == '-' ? &row->revokes : &row->option.needs) |= bit;
    }
}

static void add_row(PicklerRule *rule, const GMatchInfo *match, const char *text) {
    g_autofree char *weight = pattern_group(match, "weight");
    g_autofree char *conditions = pattern_group(match, "conditions");
    Menu *menu = &rule->menu;
    Production row = {{g_strdup(text), g_ascii_strtoull(weight, NULL, 10)},
                      .text = g_string_new(text)};
    set_conditions(&row, conditions);
    if (menu->count && strchr(text, '$')) row.option.needs |= CONDITION(room);
    Production *rows = g_renew(Production, (void *)menu->rows, menu->count + 1);
    rows[menu->count++] = row;
    menu->rows = rows;
}

static void add_line(PicklerRule *rule, char mark, const char *text) {
    Production *row = (Production *)rule->menu.rows + rule->menu.count - 1;
    GString **lines = mark == '^' ? &row->declaration : &row->text;
    if (*lines)
        g_string_append_printf(*lines, "\n%s", text);
    else
        *lines = g_string_new(text);
}

static PicklerRule *add_rule(GHashTable *rules, const char *heading) {
    char *name = g_strndup(heading, strlen(heading) - 1);
    PicklerRule *rule = g_new(PicklerRule, 1);
    *rule = (PicklerRule){{g_strconcat("pickler ", name, NULL), .row_size = sizeof(Production)},
                          g_hash_table_size(rules)};
    if (rule->index == RULES_MAX || !g_hash_table_insert(rules, name, rule))
        g_error("the pickler's grammar cannot take the rule %s", heading);
    return rule;
}

static void read_rules(GHashTable *rules, const char *file) {
    PATTERN(row_line, "^ +(?:(?<weight>\\d+)(?: <(?<conditions>[^>]*)>)?|(?<mark>[|^]))(?: |$)");
    g_auto(GStrv) lines = g_strsplit(file, "\n", 0);
    PicklerRule *rule = NULL;
    for (GStrv line = lines; *line; line++) {
        if (g_ascii_isalpha(**line)) rule = add_rule(rules, *line);
        if (**line != ' ') continue;
        g_autoptr(GMatchInfo) match = pattern_find(&row_line, *line);
        if (!match || !rule) g_error("the pickler's grammar has a bad line: %s", *line);
        g_autofree char *lead = g_match_info_fetch(match, 0), *mark = pattern_group(match, "mark");
        if (mark)
            add_line(rule, *mark, *line + strlen(lead));
        else
            add_row(rule, match, *line + strlen(lead));
    }
}

PicklerRule *grammar_rule(const char *name) {
    static GHashTable *rules;
    if (g_once_init_enter(&rules)) {
        GHashTable *all = g_hash_table_new(g_str_hash, g_str_equal);
        for (const Asset *asset = assets; asset->name; asset++)
            if (g_str_has_prefix(asset->name, "data/pickler/")) read_rules(all, asset->text);
        g_once_init_leave(&rules, all);
    }
    return g_hash_table_lookup(rules, name);
}
