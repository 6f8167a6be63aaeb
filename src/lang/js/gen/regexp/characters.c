/* The parts of a pattern that match one character: literals, escapes, properties and classes.
 * Every character here is old enough to mean the same in any engine's Unicode tables. */
#include "lang/js/gen/regexp/pattern.h"

#include <uchar.h>

/* Mostly a few letters, so that the parts of a pattern compete for them. */
static const char32_t common[] = U"abcabxAB01_ -";
static const char32_t notable[] = U"zZ9\n\r\t\v\f\b./\\*([{$^|&~sSkKiI\x7f\x80\xa0\u00b5\u00df"
                                  U"\u00e9\u00c9\u00ff\u0100\u0130\u0131\u0149\u0178\u017f\u01c4"
                                  U"\u01c5\u0301\u0345\u0390\u03a3\u03c2\u03c3\u03bc\u0416\u0436"
                                  U"\u0660\u1e9e\u1f80\u2028\u2029\u2126\u212a\u212b\u3042\u4e2d"
                                  U"\xd83d\xdc00\ufb00\ufeff\uff21\uffff\U00010000\U00010400"
                                  U"\U00010428\U0001d7ce\U0001f600\U0010ffff\0";

typedef struct {
    const char *text;
    const char32_t *examples;
} Set;

static const Set escapes[] = {
    {"\\d", U"0195"},
    {"\\w", U"aZ_0"},
    {"\\s", U" \n\xa0\t\u2028\ufeff\u3000"},
    {"\\D", U"a/:\u0660"},
    {"\\W", U"- \u017f\u212a\U0001f600"},
    {"\\S", U"a0\u200b\x85"},
};

static const Set properties[] = {
    {"L", U"a\u00e9\u4e2d\U00010400"},
    {"Lu", U"A\u0416\u212a"},
    {"Ll", U"a\u00df\u03c2"},
    {"Lt", U"\u01c5"},
    {"LC", U"aA\u01c5"},
    {"Lo", U"\u3042\u4e2d"},
    {"M", U"\u0301\u0345"},
    {"Nd", U"1\u0660\U0001d7ce"},
    {"Number", U"9\u00bd"},
    {"P", U"-_."},
    {"Sc", U"$\u20ac"},
    {"Sm", U"+|"},
    {"Z", U" \xa0\u2028"},
    {"C", U"\n\ufeff\xd83d"},
    {"Cn", U"\uffff\U0010ffff"},
    {"gc=Cs", U"\xd83d\xdc00"},
    {"General_Category=Letter", U"b\u0436"},
    {"sc=Latn", U"a\u00ff\uff21"},
    {"Script=Greek", U"\u03a3\u1f80"},
    {"Script=Cyrillic", U"\u0416"},
    {"sc=Han", U"\u4e2d"},
    {"sc=Deseret", U"\U00010428"},
    {"Script=Common", U"0 "},
    {"scx=Hira", U"\u3042\u30fc"},
    {"Script_Extensions=Arabic", U"\u0660"},
    {"scx=Zyyy", U"0 "},
    {"Any", U"a\U0010ffff"},
    {"ASCII", U"a\x7f"},
    {"Assigned", U"a\u4e2d"},
    {"Alphabetic", U"a\u0345"},
    {"ASCII_Hex_Digit", U"aB0"},
    {"Hex", U"a\uff21"},
    {"Lowercase", U"a\u00b5"},
    {"Uppercase", U"A\u2126"},
    {"Cased", U"aA"},
    {"Case_Ignorable", U".\u0301"},
    {"CWL", U"A\u0130"},
    {"CWU", U"a\u00df"},
    {"CWT", U"a\u01c4"},
    {"CWCF", U"A\u017f"},
    {"CWCM", U"aA"},
    {"CWKCF", U"A\ufb00"},
    {"White_Space", U" \x85"},
    {"ID_Start", U"a\u4e2d"},
    {"ID_Continue", U"_0"},
    {"XID_Start", U"a"},
    {"XID_Continue", U"0\u0301"},
    {"Math", U"+^"},
    {"Dash", U"-"},
    {"Diacritic", U"^\u0301"},
    {"Ideographic", U"\u4e2d"},
    {"Grapheme_Base", U"a"},
    {"Grapheme_Extend", U"\u0301"},
    {"Default_Ignorable_Code_Point", U"\ufeff"},
    {"Noncharacter_Code_Point", U"\uffff"},
    {"Pattern_Syntax", U"*["},
    {"Bidi_Mirrored", U"(["},
    {"Emoji", U"0\U0001f600"},
    {"Emoji_Presentation", U"\U0001f600"},
};

static const char *const properties_of_strings[] = {
    "Basic_Emoji",
    "Emoji_Keycap_Sequence",
    "RGI_Emoji_Flag_Sequence",
    "RGI_Emoji_Tag_Sequence",
};

/* What Annex B makes of text that the main grammar refuses. */
static const Set legacies[] = {
    {"]", U"]"},         {"}", U"}"},        {"\\a", U"a"},   {"\\_", U"_"},    {"\\-", U"-"},
    {"\\x", U"x"},       {"\\u", U"u"},      {"\\p", U"p"},   {"\\01", U"\1"},  {"\\141", U"a"},
    {"\\377", U"\xff"},  {"\\89", U"8"},     {"\\c", U"\\"},  {"a{,", U"a"},    {"[\\c_]", U"\x1f"},
    {"[\\d-a]", U"-1a"}, {"[a-\\s]", U"- "}, {"[\\B]", U"B"}, {"[\\1]", U"\1"},
};

gunichar pattern_any_character(Pattern *p) {
    if (choice_chance(p->choices, 1, 4))
        return notable[choice_below(p->choices, G_N_ELEMENTS(notable) - 1)];
    return common[choice_below(p->choices, G_N_ELEMENTS(common) - 1)];
}

/* Without the flag u or v, a character is one code unit. */
static gunichar one_character(Pattern *p) {
    gunichar c = pattern_any_character(p);
    return c > 0xffff && p->allowed & IN_PLAIN ? 0xd800 + ((c - 0x10000) >> 10) : c;
}

/* A lone surrogate could pair up with a neighbour, unless it has braces. */
static void write_character(Pattern *p, gunichar c) {
    static const char controls[] = "\t\n\v\f\r", letters[] = "tnvfr";
    unsigned style = choice_chance(p->choices, 1, 6) ? 1 + choice_below(p->choices, 3) : 0;
    bool ascii = c && c < 0x80, surrogate = c >= 0xd800 && c <= 0xdfff;
    GString *out = p->source;
    if (p->allowed & REGEXP_RAW && style == 1 && c >= 0xa0 && !surrogate && c >> 1 != 0x2028 >> 1) {
        g_string_append_unichar(out, c);
    } else if (p->allowed & IN_UNICODE && (style == 3 || surrogate || (c > 0xffff && style != 2))) {
        g_string_append_printf(out, "\\u{%x}", c);
    } else if (c > 0xffff) {
        g_string_append_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    } else if (style == 0 && ascii && (g_ascii_isalpha(c) || c == '_' || c == ' ')) {
        g_string_append_c(out, (char)c);
    } else if (style == 0 && ascii && strchr("^$\\.*+?()[]{}|/", (int)c)) {
        g_string_append_printf(out, "\\%c", (char)c);
    } else if (style == 0 && ascii && strchr(controls, (int)c)) {
        g_string_append_printf(out, "\\%c", letters[strchr(controls, (int)c) - controls]);
    } else if (style == 3 && c >= 1 && c <= 26) {
        g_string_append_printf(out, "\\c%c", (char)('A' + c - 1));
    } else {
        g_string_append_printf(out, c < 0x100 && style != 2 ? "\\x%02x" : "\\u%04X", c);
    }
}

static void fill(Examples examples, gunichar c) {
    for (int i = 0; i < PATTERN_SUBJECTS; i++) examples[i] = c;
}

static void fill_from(Pattern *p, Examples examples, const char32_t *members) {
    unsigned count = 0;
    while (members[count]) count++;
    unsigned first = choice_below(p->choices, count);
    for (int i = 0; i < PATTERN_SUBJECTS; i++) examples[i] = members[(first + i) % count];
}

static void write_set(Pattern *p, const Set *set, Examples examples) {
    g_string_append(p->source, set->text);
    fill_from(p, examples, set->examples);
}

void pattern_literal(Pattern *p, Examples examples) {
    fill(examples, one_character(p));
    write_character(p, examples[0]);
}

void pattern_escape(Pattern *p, Examples examples) {
    write_set(p, &CHOICE_OF(p->choices, escapes), examples);
}

void pattern_legacy(Pattern *p, Examples examples) {
    write_set(p, &CHOICE_OF(p->choices, legacies), examples);
}

void pattern_property(Pattern *p, Examples examples) {
    if (++p->properties == 2) p->allowed &= ~REGEXP_PROPERTIES; /* each takes long to compile */
    bool negated = choice_chance(p->choices, 1, 4);
    g_string_append(p->source, negated ? "\\P{" : "\\p{");
    write_set(p, &CHOICE_OF(p->choices, properties), examples);
    g_string_append_c(p->source, '}');
    if (negated) examples[0] = examples[1] = pattern_any_character(p);
}

static void range(Pattern *p, Examples examples) {
    gunichar one = one_character(p), other = one_character(p);
    gunichar low = MIN(one, other), high = MAX(one, other);
    write_character(p, low);
    g_string_append_c(p->source, '-');
    write_character(p, high);
    examples[0] = low, examples[1] = high;
    examples[2] = high < 0x250 ? (low + high) / 2 : low; /* no further than the stable tables */
    examples[3] = high < 0x250 ? high + 1 : high;
}

static void backspace(Pattern *p, Examples examples) {
    write_set(p, &(Set){"\\b", U"\b"}, examples);
}

/* Which signs may be escaped in a class depends on the flag. */
static void escaped_sign(Pattern *p, Examples examples) {
    static const char signs[] = "-^$\\.*+?()[]{}|/&!#%,:;<=>@`~";
    size_t count = p->allowed & (IN_SETS | IN_PLAIN) ? strlen(signs) : strcspn(signs, "&");
    fill(examples, signs[choice_below(p->choices, count)]);
    g_string_append_printf(p->source, "\\%c", (char)examples[0]);
}

static void strings(Pattern *p, Examples examples) {
    g_string_append(p->source, "\\q{");
    pattern_literal(p, examples);
    static const char *const others[] = {"", "|", "|ab", "b|a", "|\\u{1f600}x|Ab"};
    g_string_append_printf(p->source, "%s}", CHOICE_OF(p->choices, others));
}

static void property_of_strings(Pattern *p, Examples examples) {
    g_string_append_printf(p->source, "\\p{%s}", CHOICE_OF(p->choices, properties_of_strings));
    fill_from(p, examples, U"\U0001f600#\U0001f1e9");
}

static const struct {
    Option option;
    void (*write)(Pattern *p, Examples examples);
} members[] = {
    {{"character", 20}, pattern_literal},
    {{"range", 16, IN_BROAD}, range},
    {{"escape", 8, IN_BROAD}, pattern_escape},
    {{"backspace", 1}, backspace},
    {{"escaped sign", 2}, escaped_sign},
    {{"property", 6, IN_BROAD | IN_UNICODE | REGEXP_PROPERTIES}, pattern_property},
    {{"class", 12, IN_SETS | IN_REACH}, pattern_class},
    {{"strings", 5, IN_SETS | IN_POSITIVE}, strings},
    {{"property of strings", 1, IN_BROAD | IN_SETS | IN_POSITIVE}, property_of_strings},
};
static Menu member_menu = MENU("regexp.class", members);

/* Each subject takes its example from another member. */
static void member_list(Pattern *p, Examples examples) {
    choice_open(p->choices, node_kind("regexp.members", 0));
    for (unsigned i = 0;
         choice_open_next(p->choices, node_kind("regexp.member", 0), i, (Length){0, 8, 30}); i++) {
        Examples more;
        members[choice_pick(p->choices, &member_menu, p->allowed)].write(p, more);
        examples[(i + 1) % PATTERN_SUBJECTS] = more[i % PATTERN_SUBJECTS];
        choice_close(p->choices);
    }
    choice_close(p->choices);
}

void pattern_class(Pattern *p, Examples examples) {
    choice_open(p->choices, node_kind("regexp.class", 0));
    uint64_t outer = p->allowed;
    bool negated = choice_chance(p->choices, 1, 4) && p->allowed & IN_BROAD;
    if (negated) p->allowed &= ~IN_POSITIVE;
    if (++p->depth > 4) p->allowed &= ~IN_REACH;
    g_string_append(p->source, negated ? "[^" : "[");
    if (p->allowed & IN_SETS && p->allowed & IN_REACH && choice_chance(p->choices, 1, 3)) {
        Examples ignored;
        pattern_class(p, examples);
        g_string_append(p->source, choice_chance(p->choices, 1, 2) ? "&&" : "--");
        pattern_class(p, ignored);
    } else if (choice_chance(p->choices, 1, 30)) {
        fill(examples, 'a');
    } else {
        members[choice_pick(p->choices, &member_menu, p->allowed)].write(p, examples);
        member_list(p, examples);
    }
    g_string_append_c(p->source, ']');
    if (negated) examples[0] = examples[1] = examples[2] = pattern_any_character(p);
    p->depth--;
    p->allowed |= outer & (IN_POSITIVE | IN_REACH);
    choice_close(p->choices);
}
