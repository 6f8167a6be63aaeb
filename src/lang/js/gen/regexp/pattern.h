/* A regular expression, built together with subjects that match it or nearly do. Each rule writes
 * its piece of the source and appends to every subject something that the piece would match. */
#pragma once

#include "choice/choice.h"
#include "lang/js/gen/regexp/cost.h"

/* What a pattern may use: first what the target has, then what holds at a place in the pattern. */
enum {
    REGEXP_STICKY = 1 << 0,
    REGEXP_UNICODE = 1 << 1,
    REGEXP_DOT_ALL = 1 << 2,
    REGEXP_INDICES = 1 << 3,
    REGEXP_SETS = 1 << 4,
    REGEXP_NAMES = 1 << 5,
    REGEXP_TWIN_NAMES = 1 << 6,
    REGEXP_LOOKBEHIND = 1 << 7,
    REGEXP_PROPERTIES = 1 << 8,
    REGEXP_MODIFIERS = 1 << 9,
    REGEXP_LEGACY = 1 << 10,      /* Annex B */
    REGEXP_HUGE_COUNTS = 1 << 11, /* which an engine may refuse */
    REGEXP_EMPTY_LOOPS = 1 << 12, /* repetition of what may match nothing */
    REGEXP_RAW = 1 << 13,         /* characters beyond ASCII, unescaped */

    IN_UNICODE = 1 << 16,  /* the flag u or v */
    IN_SETS = 1 << 17,     /* the flag v */
    IN_PLAIN = 1 << 18,    /* neither */
    IN_REACH = 1 << 19,    /* there is room to nest */
    IN_POSITIVE = 1 << 20, /* not within a negated class */
    IN_BROAD = 1 << 21,    /* sets of many characters are affordable */
};

enum { PATTERN_SUBJECTS = 4, PATTERN_GROUPS_MAX = 16 };

typedef struct {
    gunichar at[COST_HORIZON];
    unsigned length;
} Subject;

typedef struct {
    uint32_t id;
    const char *name; /* or NULL */
    bool closed;
    Subject captures[PATTERN_SUBJECTS];
} Group;

typedef struct {
    Choices *choices;
    uint64_t allowed;
    float budget; /* steps; repetitions that would pass it on a full subject are left out */
    GString *source;
    char flags[8];
    Subject subjects[PATTERN_SUBJECTS];
    Cost cost;

    Group groups[PATTERN_GROUPS_MAX];
    unsigned group_count, names, properties, depth;
    bool ignores_case;
} Pattern;

/* Fills in a pattern whose choices, allowed features, budget and source are set. The source is
 * fit to stand between slashes. */
void pattern_build(Pattern *p);

/* Writes at most `limit` code units as an ASCII string literal. */
void subject_write(const Subject *subject, unsigned limit, GString *out);

/* characters.c. These write one thing, and give a character for each subject. */
typedef gunichar Examples[PATTERN_SUBJECTS];
gunichar pattern_any_character(Pattern *p);
void pattern_literal(Pattern *p, Examples examples);
void pattern_escape(Pattern *p, Examples examples);
void pattern_property(Pattern *p, Examples examples);
void pattern_legacy(Pattern *p, Examples examples);
void pattern_class(Pattern *p, Examples examples);
