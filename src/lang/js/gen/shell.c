#include "lang/js/gen/shell.h"

#include <string.h>

#include "base/asset.h"
#include "base/json.h"
#include "lang/js/gen/expand.h"

enum { PARAMETERS_MAX = 4 };

typedef struct {
    char *name;
    bool is_avoided;
    unsigned required, count;
    const Symbol *parameters[PARAMETERS_MAX]; /* the menu that each one's name suggests, or NULL */
    bool takes_options[PARAMETERS_MAX];
    const Symbol *demanded; /* the menu that its complaint suggests, or NULL */
    GPtrArray *words;       /* that its help quotes */
    GPtrArray *options;     /* the property names that its help explains */
} ShellFunction;

static const Length option_count = {0, 4, 65};

static void free_function(void *data) {
    ShellFunction *function = data;
    g_free(function->name);
    g_ptr_array_unref(function->words);
    g_ptr_array_unref(function->options);
    g_free(function);
}

char *js_dialect_probe_functions(const char *help) {
    GString *script = g_string_new(asset_find("drivers/js/functions.js")->text);
    g_string_append_printf(script, "reportFunctions(this, function (f) { return %s; }, {", help);
    g_autoptr(GList) avoided = g_hash_table_get_keys(grammar_get()->avoided);
    for (GList *name = avoided; name; name = name->next)
        g_string_append_printf(script, "\"%s\": 1, ", (char *)name->data);
    return g_string_free(g_string_append(script, "});\n"), false);
}

/* What the first group of each match is. */
static GPtrArray *find_all(const char *pattern, const char *text) {
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

/* The last word that a `parameter` declaration knows: "must be a Promise", "wasmModule". */
static const Symbol *menu_suggested_by(const char *text) {
    g_autoptr(GPtrArray) words = find_all("([A-Za-z][a-z]*)", text);
    for (guint i = words->len; i-- > 0;) {
        g_autofree char *word = g_ascii_strdown(words->pdata[i], -1);
        const Symbol *menu = g_hash_table_lookup(grammar_get()->parameters, word);
        if (menu) return menu;
    }
    return NULL;
}

/* From a first line such as "evaluate(code[, options])". */
static void read_parameters(ShellFunction *function, const char *help) {
    const char *start = help + strcspn(help, "(\n");
    if (*start++ != '(') return;
    g_autofree char *list = g_strndup(start, strcspn(start, ")\n"));
    g_auto(GStrv) parameters = g_strsplit(list, ",", -1);
    bool is_optional = false;
    for (GStrv text = parameters; *text && function->count < PARAMETERS_MAX; text++) {
        is_optional |= *g_strstrip(*text) == '[';
        function->required += !is_optional;
        function->takes_options[function->count] = strstr(*text, "opt") && function->options->len;
        function->parameters[function->count++] = menu_suggested_by(*text);
        is_optional |= strchr(*text, '[') != NULL;
    }
}

static ShellFunction *read_function(const char *name, const char *help) {
    ShellFunction *function = g_new(ShellFunction, 1);
    *function = (ShellFunction){
        g_strdup(name), g_hash_table_contains(grammar_get()->avoided, name),
        .words =
            find_all("(?|['\"`]([\\w-]+)['\"`]|(?<=\\s)([a-z]+(?:[A-Z]+[a-z]*)+)(?=\\s))", help),
        .options = find_all("^\\s+(?:[-*] |options\\.)?([a-z]\\w+)(?::| -) ", help)};
    read_parameters(function, help);
    return function;
}

void js_dialect_read_functions(JsDialect *dialect, const GString *output) {
    GPtrArray *functions = g_ptr_array_new_with_free_func(free_function);
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        const char *record = strstr(*line, "{\"function\":");
        g_autoptr(json_t) said = record ? json_loads(record, 0, NULL) : NULL;
        size_t number = json_integer_value(json_object_get(said, "function"));
        if (json_object_get(said, "help") && number == functions->len)
            g_ptr_array_add(functions,
                            read_function(json_text_at(said, "name"), json_text_at(said, "help")));
        else if (json_object_get(said, "error") && number < functions->len)
            ((ShellFunction *)functions->pdata[number])->demanded =
                menu_suggested_by(json_text_at(said, "error"));
    }
    dialect->shell_functions = functions;
    if (functions->len) g_hash_table_add(dialect->names, "shell_help");
    dialect->fit = NULL;
}

void js_describe_shell_functions(const JsDialect *dialect, GString *text) {
    if (!dialect->shell_functions) return;
    g_autoptr(GString) unused = g_string_new("");
    for (guint i = 0; i < dialect->shell_functions->len; i++) {
        const ShellFunction *function = dialect->shell_functions->pdata[i];
        if (function->is_avoided && !g_hash_table_contains(grammar_get()->listed, function->name))
            g_string_append_printf(unused, " %s", function->name);
    }
    g_string_append_printf(text, "  shell functions: %u%s%s\n", dialect->shell_functions->len,
                           unused->len ? "; never called:" : "", unused->str);
}

static const char *pick_word(Generator *g, const GPtrArray *words) {
    return words->pdata[choice_below(g->choices, words->len)];
}

static void write_options(Generator *g, const ShellFunction *function) {
    js_emit(g, "{ ");
    for (unsigned i = 0;
         choice_open_next(g->choices, node_kind("shell.option", 0), i, option_count); i++) {
        js_emitf(g, "%s%s: ", i ? ", " : "", pick_word(g, function->options));
        js_write(g, "@option_value");
        choice_close(g->choices);
    }
    js_emit(g, " }");
}

static void write_argument(Generator *g, const ShellFunction *function, unsigned index) {
    const Symbol *menu = function->parameters[index];
    if (function->demanded && choice_chance(g->choices, menu ? 1 : 3, index ? 8 : 4))
        menu = function->demanded;
    bool is_usable = menu && js_allows(g, fit_needs(g->fit, menu, 0));
    bool is_shaped = !choice_chance(g->choices, 1, 8);
    if (is_shaped && function->takes_options[index])
        write_options(g, function);
    else if (is_shaped && function->words->len && choice_chance(g->choices, is_usable ? 1 : 5, 8))
        js_emitf(g, "\"%s\"", pick_word(g, function->words));
    else if (is_shaped && is_usable)
        expand_hole(g, menu, HOLE_FREE | HOLE_EXACT);
    else
        js_write(g, "@shell_argument");
}

void js_shell_call(Generator *g) {
    const GPtrArray *functions = g->dialect->shell_functions;
    const ShellFunction *function =
        functions ? functions->pdata[choice_sweep(g->choices, functions->len)] : NULL;
    if (!function || function->is_avoided) {
        js_emit(g, "0");
        return;
    }
    unsigned count =
        function->required + choice_below(g->choices, function->count - function->required + 1);
    js_emitf(g, "%s(", function->name);
    for (unsigned i = 0; i < count; i++) {
        if (i) js_emit(g, ", ");
        choice_open(g->choices, node_kind("shell.argument", 0));
        write_argument(g, function, i);
        choice_close(g->choices);
    }
    js_emit(g, ")");
}
