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

static void report(Verdict *verdict, VerdictKind kind, const char *detail, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
static void report(Verdict *verdict, VerdictKind kind, const char *detail, const char *format,
                   ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(verdict->key, format, arguments);
    va_end(arguments);
    g_string_assign(verdict->detail, detail);
    verdict->kind = kind;
}

/* Named by the types of the first words that differ. */
static void report_values(const PicklerSide *first, const PicklerSide *other, Verdict *verdict) {
    size_t at = 0;
    for (size_t i = 0; first->value[i] == other->value[i]; i++)
        if (first->value[i] == ' ') at = i + 1;
    const char *one = first->value + at, *another = other->value + at;
    g_autofree char *words = g_strdup_printf("%.*s %.*s", (int)strcspn(one, " "), one,
                                             (int)strcspn(another, " "), another);
    report(verdict, VERDICT_MISMATCH, words, "%s gives %.*s where %s gives %.*s", first->name,
           (int)strcspn(one, ":"), one, other->name, (int)strcspn(another, ":"), another);
}

static void report_failure(const PicklerSide *failed, const PicklerSide *other, Verdict *verdict) {
    g_autofree char *gist = error_gist(failed->error);
    if (g_str_equal(other->name, "original"))
        report(verdict, VERDICT_MISMATCH, failed->error, "%s cannot load what it wrote: %s",
               failed->name, gist);
    else
        report(verdict, VERDICT_MISMATCH, failed->error, "%s fails to %s what %s handles: %s",
               failed->name, failed->stage, other->name, gist);
}

/* How deep each side can recurse is its own affair, and a pickler is free to refuse a graph. */
static bool is_excused(const PicklerSide *failed, const PicklerSide *other) {
    return g_str_has_prefix(failed->error, "RecursionError") ||
           (g_str_equal(other->name, "original") && g_str_equal(failed->stage, "dump"));
}

static void compare_sides(const PicklerSide *first, const PicklerSide *other, Verdict *verdict) {
    if (first->value && other->value) {
        if (!g_str_equal(first->value, other->value)) report_values(first, other, verdict);
    } else if (first->value || other->value) {
        const PicklerSide *failed = first->value ? other : first,
                          *fine = first->value ? first : other;
        if (!is_excused(failed, fine)) report_failure(failed, fine, verdict);
    }
}

/* No case raises these, so they are slips in the library. */
static void look_for_slip(const PicklerSide *side, Verdict *verdict) {
    PATTERN(slip, "^(?:SystemError|NameError|UnboundLocalError|AssertionError)");
    if (!side->error || !pattern_is_in(&slip, side->error)) return;
    g_autofree char *gist = error_gist(side->error);
    report(verdict, VERDICT_MISMATCH, side->error, "%s raises %s", side->name, gist);
}

static void look_for_fault(const char *line, Verdict *verdict) {
    if (g_str_equal(line, "leak")) report(verdict, VERDICT_MEMORY, "", "leak");
    if (g_str_equal(line, "freed memory"))
        report(verdict, VERDICT_MISMATCH, "", "freed memory shows");
    if (!g_str_has_prefix(line, "SystemError: ")) return;
    PATTERN(culprit, "<(?:built-in )?(\\w+).*>(?= returned NULL)");
    g_autofree char *named = pattern_replace(&culprit, line, "a \\1"), *gist = error_gist(named);
    report(verdict, VERDICT_MISMATCH, "", "%s", gist);
}

/* An error's first letters tell well enough where it was raised. */
static void add_feature(const char *error, GArray *features) {
    uint32_t hash = 0;
    for (size_t i = 0; error[i] && i < 40 && !strchr("'<(0123456789", error[i]); i++)
        hash = hash * 131 + (uint8_t)error[i];
    hash = rng_mix(hash);
    g_array_append_val(features, hash);
}

static void judge_outcome(const Outcome *outcome, Verdict *verdict) {
    g_autofree char *all = g_strconcat(outcome->output->str, outcome->log->str, NULL);
    PicklerSide sides[SIDES_SHOWN_MAX];
    size_t count = 0;
    for (char *rest = all, *line; (line = strsep(&rest, "\n")) && !verdict->key->len;) {
        if (count == SIDES_SHOWN_MAX || !side_parse(line, &sides[count])) {
            look_for_fault(line, verdict);
            add_feature(line, verdict->features);
            continue;
        }
        const PicklerSide *side = &sides[count++];
        if (side->error) add_feature(side->error, verdict->features);
        look_for_slip(side, verdict);
        if (!verdict->key->len) compare_sides(sides, side, verdict);
    }
}

void pickler_compare(G_GNUC_UNUSED const Panel *panel, const Results *results, Verdict *verdict) {
    for (size_t i = 0; i < results->count && verdict->kind == VERDICT_OK; i++) {
        const Outcome *outcome = &results->outcomes[i];
        if (outcome->end == END_SKIPPED) continue;
        judge_outcome(outcome, verdict);
        if (verdict->key->len) {
            verdict->sides = 1U << i;
        } else if (results->test->foreign && outcome->end != END_CLEAN) {
            g_autofree char *ending = outcome_describe(outcome);
            verdict_give_up(verdict, "%s %s", results->implementations[i]->name, ending);
        }
    }
}
