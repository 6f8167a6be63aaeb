/* Cuts a template into parts, and reads from its text what a target must have to run it. */
#include "lang/js/gen/grammar.h"

#include <string.h>

#include "base/text.h"

typedef struct {
    Grammar *grammar;
    Rule *rule;
    GArray *parts; /* Part */
    const char *at;
    const char *receiver; /* the built-in that a name right here would be a member of, or NULL */
    bool after_dot;
    const Symbol **types;            /* of the row's names, as far as they are known */
    int brackets;                    /* open ones in the text so far */
    char quote;                      /* that of the string literal that the text is in, or 0 */
    int scope_brackets[RULE_SCOPES]; /* those that were open as each scope began */
    unsigned scopes;
    Part pending[RULE_NAMES]; /* declarations that wait for the end of their initializers */
    unsigned pending_count;
} TemplateParser;

/* Properties that objects have although their prototype does not. */
static const char *const own_properties[] = {
    "length", "prototype", "name",   "lastIndex", "index",  "input",  "groups", "indices", "source",
    "global", "multiline", "errors", "cause",     "stack",  "next",   "return", "throw",   "a",
    "b",      "c",         "d",      "exports",   "callee", "caller", NULL};

static size_t name_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_') length++;
    return length;
}

static const char *intern_slice(const char *text, size_t length) {
    g_autofree char *copy = g_strndup(text, length);
    return text_intern(copy);
}

static const char *read_name(TemplateParser *parser) {
    size_t length = name_length(parser->at);
    if (!length)
        grammar_fault(parser->grammar, "a name is missing after @; write @@ for the sign itself");
    parser->at += length;
    return intern_slice(parser->at - length, length);
}

static bool accept(TemplateParser *parser, char c) {
    return *parser->at == c && parser->at++;
}

static void add(TemplateParser *parser, Part part) {
    if (part.text) part.length = strlen(part.text);
    g_array_append_val(parser->parts, part);
}

static void require(TemplateParser *parser, const char *name) {
    g_ptr_array_add(parser->rule->has, (char *)name);
    g_hash_table_add(parser->grammar->listed, (char *)name);
}

/* What is taken from it is a global too; see realms.rules. */
static const char other_global[] = "otherGlobal";

/* Notes a word of the text. Returns the built-in that it names, if that has members in turn. */
static const char *note_word(TemplateParser *parser, const char *word, bool is_member) {
    if (!is_member || parser->receiver == other_global) {
        if (g_str_equal(word, other_global)) return other_global;
        if (!g_hash_table_contains(parser->grammar->globals, word)) return NULL;
        require(parser, word);
        return g_ascii_isupper(*word) || *word == '$' ? word : NULL;
    }
    if (!parser->receiver) {
        g_ptr_array_add(parser->rule->members, (char *)word);
        return NULL;
    }
    bool on_instance = g_str_has_suffix(parser->receiver, ".prototype");
    if (on_instance && g_strv_contains(own_properties, word)) return NULL;
    g_autofree char *joined = g_strjoin(".", parser->receiver, word, NULL);
    const char *path = text_intern(joined);
    require(parser, path);
    bool is_class = g_ascii_isupper(word[0]) && strpbrk(word, "aeiou");
    return is_class || g_str_equal(word, "prototype") ? path : NULL;
}

static void note_built_ins(TemplateParser *parser, const char *text) {
    bool is_member = parser->after_dot;
    while (*text) {
        size_t length = (*text == '$') + name_length(text + (*text == '$'));
        if (length)
            parser->receiver = note_word(parser, intern_slice(text, length), is_member);
        else if (*text != '.')
            parser->receiver = NULL;
        size_t dots = strspn(text, ".");
        is_member = dots == 1;
        text += MAX(length + dots, 1);
    }
    if (!is_member) parser->receiver = NULL;
    parser->after_dot = is_member;
}

static void note_features(TemplateParser *parser, const char *text) {
    for (guint i = 0; i < parser->grammar->features->len; i++) {
        const Feature *feature = &g_array_index(parser->grammar->features, Feature, i);
        for (char **tell = feature->tells; *tell; tell++)
            if (strstr(text, *tell)) g_ptr_array_add(parser->rule->has, (char *)feature->name);
    }
}

/* A scope ends with the bracket that it began in. */
static void close_bracket(TemplateParser *parser) {
    for (; parser->scopes && parser->scope_brackets[parser->scopes - 1] == parser->brackets;
         parser->scopes--)
        add(parser, (Part){PART_LEAVE});
    parser->brackets--;
}

static void add_pending(TemplateParser *parser) {
    g_array_append_vals(parser->parts, parser->pending, parser->pending_count);
    parser->pending_count = 0;
}

/* An expression is loose if it has a space or an operator outside all brackets. */
static void note_looseness(TemplateParser *parser, const char *text) {
    if (!parser->parts->len && g_str_has_prefix(text, "new ")) text += strlen("new ");
    if (!parser->parts->len && *text == '-') text++; /* seen to when it is written */
    for (; *text; text++) {
        if (text[0] == '\\' && text[1])
            text++;
        else if (parser->quote)
            parser->quote = *text == parser->quote ? 0 : parser->quote;
        else if (strchr("\"'`", *text))
            parser->quote = *text;
        else if (strchr("([{", *text))
            parser->brackets++;
        else if (strchr(")]}", *text))
            close_bracket(parser);
        else if (!parser->brackets && strchr(" +-*/?=!~", *text))
            parser->rule->loose = true;
    }
}

static void add_text(TemplateParser *parser, const char *text) {
    note_built_ins(parser, text);
    note_features(parser, text);
    note_looseness(parser, text);
    add(parser, (Part){PART_TEXT, .text = text});
    if (strchr(text, ';')) add_pending(parser);
}

static bool ends_with(const char *start, const char *end, const char *suffix) {
    size_t length = strlen(suffix);
    return (size_t)(end - start) >= length && !memcmp(end - length, suffix, length);
}

HoleFlags template_position(const char *template, const char *start, const char *end) {
    static const char *const openers[] = {"(", "[", ", ", " = ", ": ", "return ", "..."};
    if (*end == '.' || g_str_has_prefix(end, "@(.")) return HOLE_EXACT | HOLE_DOTTED;
    if (*end == '(') return HOLE_EXACT;
    if (!*end || !(strchr(",)];", *end) || g_str_has_prefix(end, " }"))) return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++)
        if (ends_with(template, start, openers[i])) return HOLE_FREE;
    return 0;
}

static void parse_hole(TemplateParser *parser) {
    const char *start = parser->at - 1;
    Part hole = {PART_HOLE, .symbol = grammar_symbol(parser->grammar, read_name(parser))};
    if (hole.symbol->is_type) {
        if (accept(parser, '!')) hole.flags |= HOLE_EXACT;
        if (accept(parser, '^')) hole.flags |= HOLE_EXACT | HOLE_NEW;
        if (accept(parser, '&')) hole.flags |= HOLE_EXACT | HOLE_ASSIGNABLE;
    }
    Part list = {PART_LIST, hole.flags | HOLE_FREE, ", ", .symbol = hole.symbol};
    if (parser->at[0] == '+' && parser->at[1] != '+' && accept(parser, '+')) {
        hole.flags |= HOLE_FREE;
        list.begun = true;
        add(parser, hole);
        add(parser, list);
    } else if (accept(parser, '#')) {
        list.text = "\n";
        add(parser, list);
    } else if (accept(parser, '*')) {
        add(parser, list);
    } else {
        hole.flags |= template_position(parser->rule->template, start, parser->at);
        /* A row that leads to another type must not go wrong a second time. */
        bool is_whole_row = start == parser->rule->template && !*parser->at;
        if (is_whole_row && parser->rule->owner->is_type) hole.flags |= HOLE_EXACT;
        add(parser, hole);
    }
    parser->receiver = hole.symbol->prototype;
}

static Rule *parse_rule(const TemplateParser *outer, Symbol *owner, const char *template);

static void parse_alternatives(TemplateParser *parser) {
    const char *opening = parser->at - 2;
    Symbol *either = grammar_symbol(parser->grammar, NULL);
    int depth = 0;
    for (const char *start = parser->at; depth >= 0; parser->at++) {
        char c = *parser->at;
        if (!c) {
            grammar_fault(parser->grammar, "a bracket after @( is not closed");
            return;
        }
        depth += !!strchr("([{", c) - !!strchr(")]}", c);
        if (depth >= 0 && (depth || c != '|')) continue;
        const char *text = intern_slice(start, parser->at - start);
        const Rule *rule = parse_rule(parser, either, text);
        parser->rule->loose |= rule->loose && !parser->brackets && !parser->quote;
        start = parser->at + 1;
    }
    HoleFlags flags = template_position(parser->rule->template, opening, parser->at);
    add(parser, (Part){PART_HOLE, flags, .symbol = either});
    parser->receiver = NULL;
}

/* @1, and what may follow it: `:type` or `=type`, with the sign doubled for a constant. */
static void parse_variable(TemplateParser *parser, bool silent) {
    if (!g_ascii_isdigit(*parser->at)) {
        grammar_fault(parser->grammar, "a digit is missing after @+");
        return;
    }
    Part part = {PART_NAME, .slot = *parser->at++ - '0'};
    char sign = *parser->at;
    bool constant = sign && parser->at[1] == sign;
    bool typed = (sign == ':' || sign == '=') && g_ascii_isalpha(parser->at[1 + constant]);
    if (!silent) add(parser, part);
    const Symbol **type = &parser->types[part.slot];
    parser->receiver = *type && !typed ? (*type)->prototype : NULL;
    if (!typed) return;
    parser->at += 1 + constant;
    part.kind = sign == ':' ? PART_DECLARE : PART_DEFINE;
    part.constant = constant;
    *type = part.symbol = grammar_symbol(parser->grammar, read_name(parser));
    part.flags = HOLE_FREE | HOLE_EXACT | (accept(parser, '^') ? HOLE_NEW : 0);
    if (part.kind == PART_DECLARE && !part.symbol->is_type)
        grammar_fault(parser->grammar, "%s is no type", part.symbol->name);
    if (part.kind == PART_DECLARE && g_str_has_prefix(parser->at, " = ") &&
        parser->pending_count < RULE_NAMES)
        parser->pending[parser->pending_count++] = part;
    else
        add(parser, part);
}

static void open_scope(TemplateParser *parser) {
    const char *name = read_name(parser);
    const Context *context = context_named(parser->grammar, name);
    if (!context) {
        grammar_fault(parser->grammar, "there is no scope %s", name);
    } else if (parser->scopes == RULE_SCOPES) {
        grammar_fault(parser->grammar, "a row may nest only %d scopes", RULE_SCOPES);
    } else {
        parser->scope_brackets[parser->scopes++] = parser->brackets;
        add(parser, (Part){PART_ENTER, .context = context});
    }
}

static void parse_scope(TemplateParser *parser) {
    if (!accept(parser, '/')) {
        open_scope(parser);
    } else if (parser->scopes) {
        parser->scopes--;
        add(parser, (Part){PART_LEAVE});
    }
    if (!accept(parser, '>')) grammar_fault(parser->grammar, "a > is missing after @<");
}

/* What follows an @. */
static void parse_directive(TemplateParser *parser) {
    if (accept(parser, '@'))
        add_text(parser, "@");
    else if (accept(parser, '('))
        parse_alternatives(parser);
    else if (accept(parser, '<'))
        parse_scope(parser);
    else if (accept(parser, '"'))
        add(parser, (Part){PART_QUOTE});
    else if (accept(parser, '!'))
        add(parser, (Part){PART_GUARD, .text = "if (--fuel < 0) return; "});
    else if (accept(parser, '?'))
        add(parser, (Part){PART_GUARD, .text = "--fuel < 0 ? 0 : "});
    else if (accept(parser, '+'))
        parse_variable(parser, true);
    else if (g_ascii_isdigit(*parser->at))
        parse_variable(parser, false);
    else if (accept(parser, 'N'))
        add_text(parser, "\n");
    else
        parse_hole(parser);
}

/* `outer` is what is known where the template begins. */
static Rule *parse_rule(const TemplateParser *outer, Symbol *owner, const char *template) {
    Rule head = {.template = text_intern(template),
                 .has = g_ptr_array_new(),
                 .lacks = g_ptr_array_new(),
                 .members = g_ptr_array_new(),
                 .owner = owner};
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    TemplateParser parser = {outer->grammar,   &head,       parts, head.template, outer->receiver,
                             outer->after_dot, outer->types};
    while (*parser.at) {
        size_t length = strcspn(parser.at, "@");
        if (length) add_text(&parser, intern_slice(parser.at, length));
        parser.at += length;
        if (accept(&parser, '@')) parse_directive(&parser);
        parser.after_dot = false;
    }
    add_pending(&parser);

    Rule *rule = g_malloc(sizeof head + parts->len * sizeof(Part));
    *rule = head;
    for (; rule->part_count < parts->len; rule->part_count++)
        rule->parts[rule->part_count] = g_array_index(parts, Part, rule->part_count);
    g_ptr_array_add(owner->rules, rule);
    return rule;
}

Rule *template_parse(Grammar *grammar, Symbol *owner, const char *template) {
    const Symbol *types[RULE_NAMES] = {0};
    return parse_rule(&(TemplateParser){grammar, .types = types}, owner, template);
}
