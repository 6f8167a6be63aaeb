/* A crash or hang that does not resemble the finding counts for neither side: it may be a different
 * bug, and it may be hiding this one. */
#include "history/retest.h"

#include <math.h>
#include <string.h>

#include "base/stop.h"
#include "base/text.h"
#include "base/words.h"
#include "history/same_bug.h"
#include "trial/trial.h"

enum { USUAL_TIMEOUT = 10 * G_USEC_PER_SEC, REPEATS_LIMIT = 300, CANNOT_TEST = 125 };

/* The chance that a flaky finding is taken for absent where it is not. */
static const double MISS_RATE = 0.005;

const char *sight_name(Sight sight) {
    return (const char *[]){"cannot be tested", "does not show it", "shows it"}[sight];
}

GStrv retest_targets(char *const *forms, const char *program) {
    g_autofree char *quoted = text_argument_line((char *[]){(char *)program, NULL});
    return words_fill(forms, quoted);
}

static void digest_words(GChecksum *digest, char *const *words) {
    for (; words && *words; words++) g_checksum_update(digest, (const guchar *)*words, -1);
}

char *retest_identity(const Retest *retest) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_words(digest, retest->command);
    digest_words(digest, retest->targets);
    if (retest->finding)
        g_checksum_update(digest, g_bytes_get_data(retest->finding->reduced, NULL),
                          (gssize)g_bytes_get_size(retest->finding->reduced));
    return g_strdup_printf("%.8s-%u-%" G_GINT64_FORMAT, g_checksum_get_string(digest),
                           retest->repeats, retest->limits.timeout);
}

static unsigned repeats_of(const Retest *retest) {
    if (retest->repeats) return retest->repeats;
    if (!retest->finding || !retest->finding->flaky) return 1;
    const Evidence *evidence = &retest->finding->evidence;
    /* Halved, since a rate from ten runs is often too high. */
    double rate = fmax(evidence->hits, 1) / fmax(evidence->runs, 10) / 2;
    return (unsigned)fmin(REPEATS_LIMIT, ceil(log(MISS_RATE) / log1p(-fmin(rate, 0.5))));
}

static bool run_command(const Retest *retest, const char *program, Sight *sight, char **reason,
                        GError **error) {
    g_auto(GStrv) words = words_fill(retest->command, program);
    g_auto(Outcome) outcome = outcome_blank();
    Limits limits = {.timeout = retest->limits.timeout};
    *sight = SIGHT_ABSENT;
    for (unsigned left = repeats_of(retest); left && *sight == SIGHT_ABSENT; left--) {
        if (!process_run(&(Launch){.words = words}, &limits, &outcome, error)) return false;
        if (outcome.end == END_CLEAN) *sight = SIGHT_SHOWN;
        if (outcome.end == END_HUNG || outcome.exit_status == CANNOT_TEST) {
            *sight = SIGHT_UNKNOWN;
            *reason = g_strdup(outcome.end == END_HUNG ? "the test timed out" : "the test says so");
        }
    }
    return true;
}

/* A -t argument as "reprl:", a program that may be long gone, and flags. */
static GStrv split_target(const char *text, char **prefix) {
    size_t letters = strspn(text, G_CSET_a_2_z);
    *prefix = g_strndup(text, letters && text[letters] == ':' ? letters + 1 : 0);
    text += strlen(*prefix);
    GStrv words = NULL;
    if (g_file_test(text, G_FILE_TEST_IS_REGULAR) || !g_shell_parse_argv(text, NULL, &words, NULL))
        words = g_strdupv((char *[]){(char *)text, NULL});
    return words;
}

static char *program_name(const char *target) {
    g_autofree char *prefix = NULL;
    g_auto(GStrv) words = split_target(target, &prefix);
    return g_path_get_basename(words[target_pairs_profile(words)]);
}

static char *with_placeholder(const char *target) {
    g_autofree char *prefix = NULL;
    g_auto(GStrv) words = split_target(target, &prefix);
    bool is_paired = target_pairs_profile(words);
    g_autofree char *profile = text_argument_line((char *[]){is_paired ? words[0] : NULL, NULL});
    g_autofree char *flags = text_argument_line(words + is_paired + 1);
    return g_strconcat(prefix, profile, is_paired ? " @@" : "@@", *flags ? " " : "", flags, NULL);
}

/* Of several targets, the program replaces its namesake. */
static GStrv own_targets(const Finding *finding, const char *program, GError **error) {
    g_auto(GStrv) targets = g_strdupv(finding->evidence.targets);
    g_autofree char *name = g_path_get_basename(program);
    for (char **target = targets; *target; target++) {
        g_autofree char *other = program_name(*target);
        if (targets[1] && !g_str_equal(name, other)) continue;
        g_autofree char *old = *target;
        *target = with_placeholder(old);
        return g_steal_pointer(&targets);
    }
    error_set(error,
              "%s was found with several targets, and none is called %s; list them with -t, "
              "writing @@ for the one under test",
              finding->id, name);
    return NULL;
}

static GStrv choose_targets(const Retest *retest, const char *program, const char *form,
                            GError **error) {
    bool has_own = retest->finding && retest->finding->evidence.targets;
    g_auto(GStrv) forms = retest->targets ? g_strdupv((GStrv)retest->targets)
                          : has_own       ? own_targets(retest->finding, program, error)
                                          : g_strdupv((char *[]){(char *)form, NULL});
    return forms ? retest_targets(forms, program) : NULL;
}

static bool read_case(const Retest *retest, const Panel *panel, Case *test, GError **error) {
    if (retest->finding) {
        case_as_found(test, retest->finding);
        return true;
    }
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!panel->language->read(panel, retest->file, cases, names, error)) return false;
    if (cases->len != 1)
        return error_set(error, "%s holds %u cases; bisect one at a time", retest->file,
                         cases->len);
    case_copy(test, cases->pdata[0]);
    return true;
}

static Sight interpret(const Finding *wanted, Trial *trial, const Case *test,
                       const Verdict *verdict, Reproduction rate, char **reason) {
    if (verdict->kind == VERDICT_OK) return SIGHT_ABSENT;
    if (!wanted && verdict->kind != VERDICT_INCONCLUSIVE) return SIGHT_SHOWN;
    if (!wanted || !verdict_is_finding(verdict)) {
        *reason =
            g_strdup(verdict->detail->len ? verdict->detail->str : verdict_name(verdict->kind));
        return SIGHT_UNKNOWN;
    }
    if (g_strcmp0(verdict->key->str, wanted->evidence.symptom) == 0) return SIGHT_SHOWN;
    g_autoptr(Finding) found = trial_finding(trial, test, verdict, rate);
    if (is_same_bug_across_builds(wanted, found)) return SIGHT_SHOWN;
    if (verdict->kind == VERDICT_MISMATCH) return SIGHT_ABSENT; /* every side ran to its end */
    *reason = g_strdup_printf("it fails in another way: %s", found->title);
    return SIGHT_UNKNOWN;
}

static bool watch(const Retest *retest, Trial *trial, const Case *test, Sight *sight, char **reason,
                  GError **error) {
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate = {0};
    for (unsigned left = repeats_of(retest); left && !stop_requested(); left--) {
        if (!trial_run(trial, test, EXEC_FRESH, 0, &verdict, error)) return false;
        if (verdict.kind != VERDICT_OK) break;
    }
    /* One crash is proof; one difference may be chance. */
    if (verdict.kind == VERDICT_CRASH)
        rate = (Reproduction){1, 1};
    else if (verdict.kind != VERDICT_OK && !trial_confirm(trial, test, 1, &verdict, &rate, error))
        return false;
    *sight = interpret(retest->finding, trial, test, &verdict, rate, reason);
    return true;
}

static const Language *language_of(const Retest *retest, GError **error) {
    if (retest->finding) return language_named(retest->finding->language, error);
    const Language *language = language_of_file(retest->file);
    if (!language) error_set(error, "cannot tell the language of %s from its name", retest->file);
    return language;
}

static bool run_trial(const Retest *retest, const char *program, const char *form, Sight *sight,
                      char **reason, GError **error) {
    const Language *language = language_of(retest, error);
    g_auto(GStrv) targets = language ? choose_targets(retest, program, form, error) : NULL;
    if (!targets) return false;
    Limits limits = retest->limits;
    bool is_hang = retest->finding && g_str_equal(retest->finding->kind, "hang");
    if (!limits.timeout && !is_hang) limits.timeout = USUAL_TIMEOUT;

    g_autoptr(GError) trouble = NULL;
    g_autoptr(Panel) panel = panel_open(language, targets, &limits, &trouble);
    if (panel) {
        g_auto(Case) test = case_blank();
        if (!read_case(retest, panel, &test, error)) return false;
        g_autoptr(GPtrArray) sides =
            panel_with_flags(panel, retest->finding ? retest->finding->evidence.flags : NULL);
        g_autoptr(Trial) trial = trial_new(panel, sides);
        watch(retest, trial, &test, sight, reason, &trouble);
    }
    if (trouble) *reason = g_strdup(trouble->message);
    return true;
}

bool retest_run(const Retest *retest, const char *program, const char *form, Sight *sight,
                char **reason, GError **error) {
    *sight = SIGHT_UNKNOWN;
    bool ran = retest->command ? run_command(retest, program, sight, reason, error)
                               : run_trial(retest, program, form, sight, reason, error);
    return ran && (!stop_requested() || error_set(error, "interrupted"));
}
