/* The structure of a pattern: flags, alternatives, groups, assertions and repetition. Each rule
 * returns what it may cost to match. */
#include "lang/js/gen/regexp/pattern.h"

#include <inttypes.h>

enum { DEPTH_MAX = 4, LOOKAROUND_BUDGET = 400 };

/* Where each subject ended when a rule began. */
typedef struct {
    unsigned at[PATTERN_SUBJECTS];
} Marks;

static Cost disjunction(Pattern *p);

static Marks mark(const Pattern *p) {
    Marks marks;
    for (int i = 0; i < PATTERN_SUBJECTS; i++) marks.at[i] = p->subjects[i].length;
    return marks;
}

static void append(Subject *subject, const gunichar *characters, unsigned count) {
    for (unsigned i = 0; i < count && subject->length < COST_HORIZON; i++)
        subject->at[subject->length++] = characters[i];
}

static void cut(Subject *subject, unsigned start, unsigned end) {
    memmove(subject->at + start, subject->at + end, (subject->length - end) * sizeof(gunichar));
    subject->length -= end - start;
}

static Cost single(Pattern *p, void (*write)(Pattern *, Examples)) {
    Examples examples;
    write(p, examples);
    if (p->ignores_case) {
        examples[1] = g_unichar_toupper(examples[1]);
        examples[2] = g_unichar_tolower(examples[2]);
    }
    for (int i = 0; i < PATTERN_SUBJECTS; i++) append(&p->subjects[i], &examples[i], 1);
    return cost_of_characters(1);
}

static void write_dot(Pattern *p, Examples examples) {
    g_string_append_c(p->source, '.');
    examples[0] = examples[1] = 'a';
    examples[2] = examples[3] = pattern_any_character(p);
}

static Cost literal(Pattern *p) {
    return single(p, pattern_literal);
}

static Cost dot(Pattern *p) {
    return single(p, write_dot);
}

static Cost escape(Pattern *p) {
    return single(p, pattern_escape);
}

static Cost property(Pattern *p) {
    return single(p, pattern_property);
}

static Cost legacy(Pattern *p) {
    return single(p, pattern_legacy);
}

/* With the flag v a class may hold strings, the empty one too. */
static Cost class(Pattern *p) {
    size_t start = p->source->len;
    Cost cost = single(p, pattern_class);
    if (strstr(p->source->str + start, "\\q")) cost.ways[0] = cost.ways[2] = 1;
    return cost;
}

/* Engines compare runs of plain letters a word at a time, and skip ahead by them. */
static Cost word(Pattern *p) {
    static const char *const words[] = {"ab", "abc", "aaaa", "abab", "xAbc_b", "abcabcabx"};
    const char *text = CHOICE_OF(p->choices, words);
    g_string_append(p->source, text);
    for (const char *c = text; *c; c++)
        for (int i = 0; i < PATTERN_SUBJECTS; i++) append(&p->subjects[i], &(gunichar){*c}, 1);
    return cost_of_characters(strlen(text));
}

static Cost enclosed(Pattern *p, const char *opening) {
    g_string_append(p->source, opening);
    p->depth++;
    Cost cost = disjunction(p);
    p->depth--;
    g_string_append_c(p->source, ')');
    return cost;
}

static Cost plain_group(Pattern *p) {
    return enclosed(p, "(?:");
}

static Cost capture(Pattern *p, const char *name) {
    if (p->group_count == PATTERN_GROUPS_MAX) return plain_group(p);
    Group *group = &p->groups[p->group_count++];
    *group = (Group){choice_new_id(p->choices), name};
    char opening[32] = "(";
    if (name) g_snprintf(opening, sizeof opening, "(?<%s>", name);
    Marks start = mark(p);
    Cost cost = enclosed(p, opening);
    group->closed = true;
    for (int i = 0; i < PATTERN_SUBJECTS; i++)
        append(&group->captures[i], p->subjects[i].at + start.at[i],
               p->subjects[i].length - start.at[i]);
    return cost;
}

static const char *new_name(Pattern *p) {
    static const char *const names[] = {"a", "b", "$c", "\\u03c0", "__proto__", "length"};
    return p->names < G_N_ELEMENTS(names) ? names[p->names++] : NULL;
}

static Cost numbered_group(Pattern *p) {
    return capture(p, NULL);
}

static Cost named_group(Pattern *p) {
    return capture(p, new_name(p));
}

/* Each subject keeps what it got either before `middle` or after. */
static void keep_one_side(Pattern *p, Marks start, Marks middle, uint32_t sides) {
    for (int i = 0; i < PATTERN_SUBJECTS; i++) {
        if (sides >> i & 1)
            p->subjects[i].length = middle.at[i];
        else
            cut(&p->subjects[i], start.at[i], middle.at[i]);
    }
}

static Cost twin_groups(Pattern *p) {
    const char *name = new_name(p);
    Marks start = mark(p);
    g_string_append(p->source, "(?:");
    Cost first = capture(p, name);
    Marks middle = mark(p);
    g_string_append_c(p->source, '|');
    Cost second = capture(p, name);
    g_string_append_c(p->source, ')');
    keep_one_side(p, start, middle, 0x5);
    return cost_of_choice(&first, &second);
}

static Cost modified_group(Pattern *p) {
    static const char *const openings[] = {"(?i:", "(?-i:", "(?s:", "(?m-s:", "(?is-m:", "(?-ims:"};
    const char *opening = CHOICE_OF(p->choices, openings);
    bool outer = p->ignores_case;
    p->ignores_case |= opening[2] == 'i';
    Cost cost = enclosed(p, opening);
    p->ignores_case = outer;
    return cost;
}

static Cost reference(Pattern *p, bool closed) {
    uint32_t ids[PATTERN_GROUPS_MAX], places[PATTERN_GROUPS_MAX], count = 0;
    for (unsigned i = 0; i < p->group_count; i++) {
        if (p->groups[i].closed != closed) continue;
        places[count] = i;
        ids[count++] = p->groups[i].id;
    }
    if (!count) return literal(p);
    size_t index = places[choice_id(p->choices, ids, count)];
    const Group *group = &p->groups[index];
    if (group->name)
        g_string_append_printf(p->source, "\\k<%s>", group->name);
    else
        g_string_append_printf(p->source, "\\%zu", index + 1);
    for (int i = 0; i < PATTERN_SUBJECTS; i++)
        append(&p->subjects[i], group->captures[i].at, group->captures[i].length);
    return (Cost){.ways = {1, 1}, .steps = {1}};
}

static Cost back_reference(Pattern *p) {
    return reference(p, true);
}

static Cost inner_reference(Pattern *p) {
    return reference(p, false);
}

static Cost forward_reference(Pattern *p) {
    if (p->group_count == PATTERN_GROUPS_MAX) return literal(p);
    const char *name =
        choice_chance(p->choices, 1, 3) && p->allowed & REGEXP_NAMES ? new_name(p) : NULL;
    if (name)
        g_string_append_printf(p->source, "(?:\\k<%s>", name);
    else
        g_string_append_printf(p->source, "(?:\\%u", p->group_count + 1);
    Cost cost = capture(p, name);
    g_string_append_c(p->source, ')');
    return cost;
}

static Cost anchor(Pattern *p) {
    static const char *const anchors[] = {"\\b", "^", "$", "\\B"};
    unsigned which = choice_below(p->choices, G_N_ELEMENTS(anchors));
    g_string_append(p->source, anchors[which]);
    if (which < 3) append(&p->subjects[1], &(gunichar){'\n'}, 1);
    return cost_of_characters(0);
}

/* Some subjects keep the text that is looked at, and others leave the place to their neighbours. */
static Cost lookaround(Pattern *p, const char *positive, const char *negative) {
    bool negated = choice_chance(p->choices, 2, 5);
    Marks start = mark(p);
    float budget = p->budget;
    p->budget = MIN(budget, LOOKAROUND_BUDGET);
    Cost body = enclosed(p, negated ? negative : positive);
    p->budget = budget;
    keep_one_side(p, start, mark(p), negated ? 0x8 : 0x7);
    return cost_of_lookaround(&body);
}

static Cost lookahead(Pattern *p) {
    return lookaround(p, "(?=", "(?!");
}

static Cost lookbehind(Pattern *p) {
    return lookaround(p, "(?<=", "(?<!");
}

typedef struct {
    uint64_t least, most;
} Count;

static Count any_count(Pattern *p) {
    static const Count usual[] = {{0, COST_UNBOUNDED}, {1, COST_UNBOUNDED}, {0, 1}};
    static const uint64_t huge[] = {100,       255,        256,        1000,       65536,
                                    INT32_MAX, 1ULL << 31, UINT32_MAX, 1ULL << 32, 1ULL << 39};
    if (!choice_chance(p->choices, 1, 3)) return CHOICE_OF(p->choices, usual);
    Count count = {choice_small(p->choices, 7)};
    count.most = count.least + choice_small(p->choices, 7);
    if (choice_chance(p->choices, 1, 5)) count.most = COST_UNBOUNDED;
    if (p->allowed & REGEXP_HUGE_COUNTS && choice_chance(p->choices, 1, 10)) {
        count.most = CHOICE_OF(p->choices, huge);
        if (choice_chance(p->choices, 1, 4)) count.least = MIN(count.most, 1000);
    }
    return count;
}

static void write_count(GString *out, Count count) {
    bool open = count.most == COST_UNBOUNDED;
    if (open && count.least <= 1)
        g_string_append_c(out, "*+"[count.least]);
    else if (count.least == 0 && count.most == 1)
        g_string_append_c(out, '?');
    else if (open)
        g_string_append_printf(out, "{%" PRIu64 ",}", count.least);
    else if (count.least == count.most)
        g_string_append_printf(out, "{%" PRIu64 "}", count.least);
    else
        g_string_append_printf(out, "{%" PRIu64 ",%" PRIu64 "}", count.least, count.most);
}

/* Subjects repeat the body as little as allowed, a bit more, and once too often. */
static Cost repetition(Pattern *p, const Cost *body, Marks start) {
    if (body->ways[0] > 0 && !(p->allowed & REGEXP_EMPTY_LOOPS)) return *body;
    Count count = any_count(p);
    Cost cost = cost_of_repetition(body, count.least, count.most);
    if (cost_reach(&cost, p->budget) < COST_HORIZON) return *body;
    write_count(p->source, count);
    if (choice_chance(p->choices, 1, 4)) g_string_append_c(p->source, '?');
    const uint64_t turns[PATTERN_SUBJECTS] = {MIN(count.least + 1, count.most), count.least,
                                              MIN(count.least + 3, count.most),
                                              MIN(count.most, count.least + 1) + 1};
    for (int i = 0; i < PATTERN_SUBJECTS; i++) {
        Subject *subject = &p->subjects[i];
        unsigned length = subject->length - start.at[i];
        if (!turns[i]) subject->length = start.at[i];
        for (uint64_t turn = 1; turn < MIN(turns[i], COST_HORIZON); turn++)
            append(subject, subject->at + start.at[i], length);
    }
    return cost;
}

static const struct {
    Option option;
    Cost (*write)(Pattern *p);
    bool repeatable;
} terms[] = {
    {{"character", 30}, literal, true},
    {{"word", 6}, word, false},
    {{"dot", 7, IN_BROAD}, dot, true},
    {{"escape", 10, IN_BROAD}, escape, true},
    {{"class", 14}, class, true},
    {{"property", 7, IN_BROAD | IN_UNICODE | REGEXP_PROPERTIES}, property, true},
    {{"legacy", 2, IN_PLAIN | REGEXP_LEGACY}, legacy, true},
    {{"anchor", 6}, anchor, false},
    {{"back reference", 14}, back_reference, true},
    {{"reference to an open group", 1}, inner_reference, true},
    {{"forward reference", 1, IN_REACH}, forward_reference, true},
    {{"group", 7, IN_REACH}, plain_group, true},
    {{"capture", 13, IN_REACH}, numbered_group, true},
    {{"named capture", 4, IN_REACH | REGEXP_NAMES}, named_group, true},
    {{"twin captures", 1, IN_REACH | REGEXP_TWIN_NAMES}, twin_groups, true},
    {{"modifiers", 3, IN_REACH | REGEXP_MODIFIERS}, modified_group, true},
    {{"lookahead", 4, IN_REACH}, lookahead, false},
    {{"repeated lookahead", 1, IN_REACH | IN_PLAIN | REGEXP_LEGACY}, lookahead, true},
    {{"lookbehind", 4, IN_REACH | REGEXP_LOOKBEHIND}, lookbehind, false},
};
static Menu term_menu = MENU("regexp.term", terms);

static Cost term(Pattern *p) {
    bool room = p->depth < DEPTH_MAX && p->source->len < 120;
    size_t row = choice_pick(p->choices, &term_menu, p->allowed & ~(room ? 0 : IN_REACH));
    bool repeated = choice_chance(p->choices, 2, 5);
    Marks start = mark(p);
    Cost cost = terms[row].write(p);
    if (!repeated || !terms[row].repeatable) return cost;
    choice_open(p->choices, node_kind("regexp.count", 0));
    cost = repetition(p, &cost, start);
    choice_close(p->choices);
    return cost;
}

/* It ends early once it has used up the budget. */
static Cost sequence(Pattern *p) {
    Length length = {!choice_chance(p->choices, 1, 16), 8, p->depth ? 40 : 65};
    Cost cost = cost_of_characters(0);
    choice_open(p->choices, node_kind("regexp.terms", 0));
    for (unsigned i = 0; cost_reach(&cost, p->budget) == COST_HORIZON &&
                         choice_open_next(p->choices, node_kind("regexp.term", 0), i, length);
         i++) {
        Cost next = term(p);
        cost = cost_of_sequence(&cost, &next);
        choice_close(p->choices);
    }
    choice_close(p->choices);
    return cost;
}

static Cost disjunction(Pattern *p) {
    choice_open(p->choices, node_kind("regexp.disjunction", 0));
    Marks start = mark(p);
    Cost cost = sequence(p);
    for (unsigned i = 0;
         choice_open_next(p->choices, node_kind("regexp.alternative", 0), i, (Length){0, 6, 25});
         i++) {
        Marks middle = mark(p);
        g_string_append_c(p->source, '|');
        Cost next = sequence(p);
        keep_one_side(p, start, middle, i ? ~(1U << i % PATTERN_SUBJECTS) : 0x3);
        cost = cost_of_choice(&cost, &next);
        choice_close(p->choices);
    }
    choice_close(p->choices);
    return cost;
}

static void choose_flags(Pattern *p) {
    static const struct {
        char letter;
        unsigned percent;
        uint64_t needs;
    } flags[] = {
        {'d', 15, REGEXP_INDICES},
        {'g', 40},
        {'i', 30},
        {'m', 20},
        {'s', 15, REGEXP_DOT_ALL},
        {'u', 30, REGEXP_UNICODE},
        {'v', 25, REGEXP_SETS},
        {'y', 12, REGEXP_STICKY},
    };
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        bool wanted = choice_chance(p->choices, flags[i].percent, 100);
        if (flags[i].letter == 'v' && strchr(p->flags, 'u')) continue;
        if (wanted && !(flags[i].needs & ~p->allowed)) p->flags[count++] = flags[i].letter;
    }
    p->ignores_case = strchr(p->flags, 'i');
    p->allowed |= IN_REACH | IN_POSITIVE | (strpbrk(p->flags, "uv") ? IN_UNICODE : IN_PLAIN) |
                  (strchr(p->flags, 'v') ? IN_SETS : 0);
    /* Folding the case of a large set of code points takes some engines many milliseconds. */
    bool folds = p->ignores_case && p->allowed & IN_UNICODE;
    if (choice_chance(p->choices, 1, 25) || !folds) p->allowed |= IN_BROAD;
}

/* A character is inserted, replaced or dropped. */
static void spoil(Pattern *p, Subject *subject) {
    unsigned at = choice_below(p->choices, subject->length + 1), way = choice_below(p->choices, 3);
    Subject rest = *subject;
    subject->length = at;
    if (way < 2) append(subject, &(gunichar){pattern_any_character(p)}, 1);
    if (way > 0 && at < rest.length) at++;
    append(subject, rest.at + at, rest.length - at);
}

void pattern_build(Pattern *p) {
    choice_open(p->choices, node_kind("regexp.pattern", 0));
    choose_flags(p);
    p->cost = disjunction(p);
    if (!p->source->len) g_string_append(p->source, "(?:)");
    if (choice_chance(p->choices, 1, 2)) { /* two matches, for the methods that go on */
        append(&p->subjects[2], &(gunichar){pattern_any_character(p)}, 1);
        append(&p->subjects[2], p->subjects[0].at, p->subjects[0].length);
    }
    for (int i = 1; i < PATTERN_SUBJECTS; i++)
        if (choice_chance(p->choices, i, 5)) spoil(p, &p->subjects[i]);
    choice_close(p->choices);
}

void subject_write(const Subject *subject, unsigned limit, GString *out) {
    g_string_append_c(out, '"');
    for (unsigned i = 0, units = 0; i < subject->length; i++) {
        gunichar c = subject->at[i];
        if ((units += c > 0xffff ? 2 : 1) > limit) break;
        if (c >= ' ' && c < 0x7f && c != '"' && c != '\\')
            g_string_append_c(out, (char)c);
        else if (c < 0x100)
            g_string_append_printf(out, "\\x%02x", c);
        else if (c < 0x10000)
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    }
    g_string_append_c(out, '"');
}
