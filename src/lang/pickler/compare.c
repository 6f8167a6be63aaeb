/* From what a case printed to a verdict. drivers/python/prelude.py prints these lines:
 *
 *     _pickle gives list:list int:0x1 end:
 *     pickle.py fails to dump with TypeError: cannot pickle 'A' object
 *     SystemError: error return without exception set
 *     leak
 *     freed memory
 *
 * Each way to write and read a graph is a side, and is compared with the first: _pickle's own. */
#include "lang/pickler/state.h"
#include "target/crash/pattern.h"

enum { SIDES_SHOWN_MAX = 8 };

typedef struct {
    const char *name;
    const char *value;         /* NULL if it failed */
    const char *stage, *error; /* NULL if it did not */
} PicklerSide;

char *error_gist(const char *error) {
    PATTERN(particulars, "(?:, not |, got |\\\\n).*|(?<=: ).*\\K: .*");
    PATTERN(values,
            "(?<=: )/\\S*(?=/)|(?<=must be )(?!an? ).+(?=, not )|<.*>"
            "|(?<!\\w)\\\\?'.*'(?!\\w)|\\([^)]+\\)|\\b(?:__main__|odd)\\S*|-?\\b\\d++(?!-[a-z])");
    g_autofree char *plain = pattern_replace(&values, error, "...");
    return pattern_replace(&particulars, plain, "");
}

/* `line` is cut into the side's parts. */
static bool side_parse(char *line, PicklerSide *side) {
    char *rest = strchr(line, ' ');
    if (rest && g_str_has_prefix(rest, " gives ")) {
        *side = (PicklerSide){line, rest + strlen(" gives ")};
    } else if (rest && g_str_has_prefix(rest, " fails to ") && strstr(rest, " with ")) {
        char *with = strstr(rest, " with ");
        *side = (PicklerSide){line, NULL, rest + strlen(" fails to "), with + strlen(" with ")};
        *with = '\0';
    } else {
        return false;
    }
    *rest = '\0';
    return true;
}

/* A verdict that is being made, and if it is wanted, the title that goes with it. */
typedef struct {
    Verdict *verdict;
    GString *title; /* may be NULL */
} Judgement;

/* The key is the tag and the facts. The title is `wording` with the facts in the place of its
 * question marks, in order. `facts` ends with NULL. */
static void report(const Judgement *judgement, const char *tag, const char *wording,
                   const char *const *facts, const char *detail) {
    Verdict *verdict = judgement->verdict;
    verdict->kind = g_str_equal(tag, "leak") ? VERDICT_MEMORY : VERDICT_MISMATCH;
    g_string_assign(verdict->detail, detail);
    g_string_assign(verdict->key, tag);
    for (const char *const *fact = facts; *fact; fact++)
        g_string_append_printf(verdict->key, " %s", *fact);
    for (const char *at = wording; judgement->title && *at; at++) {
        if (*at == '?')
            g_string_append(judgement->title, *facts++);
        else
            g_string_append_c(judgement->title, *at);
    }
}

#define FACTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Named by the types of the first words that differ. */
static void report_values(const PicklerSide *first, const PicklerSide *other,
                          const Judgement *judgement) {
    size_t at = 0;
    for (size_t i = 0; first->value[i] == other->value[i]; i++)
        if (first->value[i] == ' ') at = i + 1;
    const char *one = first->value + at, *another = other->value + at;
    g_autofree char *words = g_strdup_printf("%.*s %.*s", (int)strcspn(one, " "), one,
                                             (int)strcspn(another, " "), another);
    g_autofree char *type = g_strndup(one, strcspn(one, ":"));
    g_autofree char *other_type = g_strndup(another, strcspn(another, ":"));
    report(judgement, "value", "? gives ? where ? gives ?",
           FACTS(first->name, type, other->name, other_type), words);
}

static void report_failure(const PicklerSide *failed, const PicklerSide *other,
                           const Judgement *judgement) {
    g_autofree char *gist = error_gist(failed->error);
    if (g_str_equal(other->name, "original"))
        report(judgement, "round-trip", "? cannot load what it wrote: ?", FACTS(failed->name, gist),
               failed->error);
    else
        report(judgement, "failure", "? fails to ? what ? handles: ?",
               FACTS(failed->name, failed->stage, other->name, gist), failed->error);
}

/* The sides may recurse to different depths, and a pickler is free to refuse a graph. */
static bool is_excused(const PicklerSide *failed, const PicklerSide *other) {
    return g_str_has_prefix(failed->error, "RecursionError") ||
           (g_str_equal(other->name, "original") && g_str_equal(failed->stage, "dump"));
}

static void compare_sides(const PicklerSide *first, const PicklerSide *other,
                          const Judgement *judgement) {
    if (first->value && other->value) {
        if (!g_str_equal(first->value, other->value)) report_values(first, other, judgement);
    } else if (first->value || other->value) {
        const PicklerSide *failed = first->value ? other : first,
                          *fine = first->value ? first : other;
        if (!is_excused(failed, fine)) report_failure(failed, fine, judgement);
    }
}

/* No case raises these, so they are bugs in the library. */
static void look_for_internal_error(const PicklerSide *side, const Judgement *judgement) {
    PATTERN(internal, "^(?:SystemError|NameError|UnboundLocalError|AssertionError)");
    if (!side->error || !pattern_is_in(&internal, side->error)) return;
    g_autofree char *gist = error_gist(side->error);
    report(judgement, "internal", "? raises ?", FACTS(side->name, gist), side->error);
}

static void look_for_fault(const char *line, const Judgement *judgement) {
    if (g_str_equal(line, "leak")) report(judgement, "leak", "leak", FACTS(NULL), "");
    if (g_str_equal(line, "freed memory"))
        report(judgement, "freed", "freed memory shows", FACTS(NULL), "");
    if (!g_str_has_prefix(line, "SystemError: ")) return;
    PATTERN(callee, "<(?:built-in )?(\\w+).*>(?= returned NULL)");
    g_autofree char *named = pattern_replace(&callee, line, "a \\1"), *gist = error_gist(named);
    report(judgement, "error", "?", FACTS(gist), "");
}

/* An error's first letters tell well enough where it was raised. */
static void add_feature(const char *error, GArray *features) {
    uint32_t hash = 0;
    for (size_t i = 0; error[i] && i < 40 && !strchr("'<(0123456789", error[i]); i++)
        hash = hash * 131 + (uint8_t)error[i];
    hash = rng_mix(hash);
    g_array_append_val(features, hash);
}

void pickler_judge(const Outcome *outcome, Verdict *verdict, GString *title) {
    Judgement judgement = {verdict, title};
    g_autofree char *all = g_strconcat(outcome->output->str, outcome->log->str, NULL);
    PicklerSide sides[SIDES_SHOWN_MAX];
    size_t count = 0;
    for (char *rest = all, *line; (line = strsep(&rest, "\n")) && !verdict->key->len;) {
        if (count == SIDES_SHOWN_MAX || !side_parse(line, &sides[count])) {
            look_for_fault(line, &judgement);
            add_feature(line, verdict->features);
            continue;
        }
        const PicklerSide *side = &sides[count++];
        if (side->error) add_feature(side->error, verdict->features);
        look_for_internal_error(side, &judgement);
        if (!verdict->key->len) compare_sides(sides, side, &judgement);
    }
}

void pickler_compare(G_GNUC_UNUSED const Panel *panel, const Results *results, Verdict *verdict) {
    for (size_t i = 0; i < results->count && verdict->kind == VERDICT_OK; i++) {
        const Outcome *outcome = &results->outcomes[i];
        if (outcome->end == END_SKIPPED) continue;
        pickler_judge(outcome, verdict, NULL);
        if (verdict->key->len) {
            verdict->sides = 1U << i;
        } else if (results->test->foreign && outcome->end != END_CLEAN) {
            g_autofree char *ending = outcome_describe(outcome);
            verdict_give_up(verdict, "%s %s", results->implementations[i]->name, ending);
        }
    }
}
