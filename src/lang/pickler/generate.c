/* Expands the grammar into a case. A class is declared by the row that uses it, so it goes when
 * that row is shrunk away. */
#include "lang/pickler/grammar.h"
#include "lang/pickler/source.h"
#include "lang/pickler/state.h"

enum { NESTING_MAX = 3, VARIABLES_MAX = 16, CLASSES_ENOUGH = 12 };

typedef struct {
    Choices *choices;
    GString *declarations;
    unsigned classes, variables;
    struct {
        uint32_t ids[VARIABLES_MAX];
        unsigned numbers[VARIABLES_MAX], count;
    } visible;
    uint8_t nesting[RULES_MAX];
} PicklerGenerator;

/* What holds within one row. */
typedef struct {
    uint64_t conditions;
    unsigned self, variable; /* numbered from 1 */
    bool variable_is_visible;
} PicklerScope;

static void expand_rule(PicklerGenerator *g, PicklerRule *rule, const PicklerScope *outer,
                        GString *out);

static uint64_t conditions_for(const PicklerGenerator *g, const PicklerRule *rule,
                               const PicklerScope *scope) {
    bool room = g->nesting[rule->index] < NESTING_MAX &&
                (!g->nesting[rule->index] || g->classes < CLASSES_ENOUGH);
    uint64_t conditions = scope->conditions | (room ? CONDITION(room) : 0);
    return g->visible.count ? conditions : (conditions & ~CONDITION(shared)) | CONDITION(unshared);
}

static bool has_offer(const PicklerRule *rule, uint64_t conditions) {
    const Production *rows = rule->menu.rows;
    for (size_t i = 0; i < rule->menu.count; i++)
        if (!(rows[i].option.needs & ~conditions)) return true;
    return false;
}

static void expand_once(PicklerGenerator *g, PicklerRule *rule, const PicklerScope *scope,
                        GString *out) {
    choice_open(g->choices, node_kind(rule->menu.name, 0));
    expand_rule(g, rule, scope, out);
    choice_close(g->choices);
}

static void expand_list(PicklerGenerator *g, PicklerRule *rule, char mark, const char *separator,
                        const PicklerScope *scope, GString *out) {
    size_t start = out->len;
    if (mark == '+') expand_once(g, rule, scope, out);
    Length length = mark == '?' ? (Length){0, 1, 70} : (Length){0, 4, mark == '*' ? 55 : 35};
    if (g->nesting[rule->index] >= NESTING_MAX || !has_offer(rule, conditions_for(g, rule, scope)))
        length.most = 0;
    choice_open(g->choices, node_kind(rule->menu.name, 1));
    for (unsigned i = 0; choice_open_next(g->choices, node_kind(rule->menu.name, 0), i, length);
         i++) {
        if (out->len > start) g_string_append(out, separator);
        expand_rule(g, rule, scope, out);
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

/* A, B and so on to Z, then A1. */
static void write_class_name(unsigned number, GString *out) {
    g_string_append_c(out, (char)('A' + (number - 1) % 26));
    if (number > 26) g_string_append_printf(out, "%u", (number - 1) / 26);
}

static bool expand_name(PicklerGenerator *g, const char *name, PicklerScope *scope, GString *out) {
    if (g_str_equal(name, "Self")) {
        write_class_name(scope->self, out);
    } else if (g_str_equal(name, "it")) {
        if (!scope->variable) scope->variable = ++g->variables;
        g_string_append_printf(out, "v%u", scope->variable);
    } else if (g_str_equal(name, "shared")) {
        size_t index = choice_id(g->choices, g->visible.ids, g->visible.count);
        g_string_append_printf(out, "v%u", g->visible.numbers[index]);
    } else {
        return false;
    }
    return true;
}

/* Expands the placeholder whose name is at `at`, and returns its end. */
static const char *expand_placeholder(PicklerGenerator *g, const char *at, bool opens_line,
                                      PicklerScope *scope, GString *out) {
    g_autofree char *name = g_strndup(at, strspn(at, NAME_CHARACTERS));
    at += strlen(name);
    if (expand_name(g, name, scope, out)) return at;
    PicklerRule *rule = grammar_rule(name);
    if (!rule) g_error("the pickler's grammar has no rule %s", name);
    if (!*at || !strchr("?*+", *at)) {
        expand_once(g, rule, scope, out);
        return at;
    }
    bool alone = opens_line && (!at[1] || at[1] == '\n');
    expand_list(g, rule, *at, alone ? "\n" : ", ", scope, out);
    return at + 1;
}

static void reveal_variable(PicklerGenerator *g, PicklerScope *scope) {
    if (!scope->variable || scope->variable_is_visible || g->visible.count == VARIABLES_MAX) return;
    scope->variable_is_visible = true;
    g->visible.ids[g->visible.count] = choice_new_id(g->choices);
    g->visible.numbers[g->visible.count++] = scope->variable;
}

/* Gives each line of `text` the indentation. */
static void append_indented(GString *out, const char *text, int indentation) {
    for (const char *line = text, *end;; line = end + 1) {
        end = strchrnul(line, '\n');
        if (end > line) g_string_append_printf(out, "%*s", indentation, "");
        g_string_append_len(out, line, end - line);
        if (!*end) return;
        g_string_append_c(out, '\n');
    }
}

/* A line whose placeholders all come to nothing is left out. */
static void expand_lines(PicklerGenerator *g, const char *at, PicklerScope *scope, GString *out) {
    g_autoptr(GString) line = g_string_new("");
    for (bool first = true;; at++) {
        int indentation = (int)strspn(at, " ");
        const char *start = at += indentation;
        for (g_string_truncate(line, 0); *at && *at != '\n';) {
            if (*at == '$')
                at = expand_placeholder(g, at + 1, at == start, scope, line);
            else
                g_string_append_c(line, *at++);
        }
        reveal_variable(g, scope);
        if (line->len || at == start) {
            if (!first) g_string_append_c(out, '\n');
            append_indented(out, line->str, indentation);
            first = false;
        }
        if (!*at) return;
    }
}

/* The top level has none of a function's variables. */
static void declare(PicklerGenerator *g, const Production *row, PicklerScope scope) {
    g_autoptr(GString) lines = g_string_new("");
    scope.conditions &= ~CONDITION(shared);
    expand_lines(g, row->declaration->str, &scope, lines);
    g_string_append_printf(g->declarations, "%s\n\n", lines->str);
}

static void expand_rule(PicklerGenerator *g, PicklerRule *rule, const PicklerScope *outer,
                        GString *out) {
    size_t index = choice_pick(g->choices, &rule->menu, conditions_for(g, rule, outer));
    const Production *row = (const Production *)rule->menu.rows + index;
    PicklerScope scope = {(outer->conditions | row->grants) & ~row->revokes,
                          row->declaration ? ++g->classes : outer->self};
    g->nesting[rule->index]++;
    if (row->declaration) declare(g, row, scope);
    expand_lines(g, row->text->str, &scope, out);
    g->nesting[rule->index]--;
}

void pickler_generate(const Panel *panel, Choices *choices, Case *test) {
    const PicklerState *state = panel->state;
    g_autoptr(GString) body = g_string_new(""), program = g_string_new("");
    PicklerGenerator g = {choices, body};
    PicklerScope scope = {state->traits | CONDITION(big) | CONDITION(shared)};
    expand_once(&g, grammar_rule("case"), &scope, program);
    g_string_append_printf(body, "%s\n", program->str);
    source_assemble(body->str, test->text);
}
