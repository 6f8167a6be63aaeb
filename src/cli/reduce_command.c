/* The user's own command as the test of a reduction. It runs unconfined, in the current folder, on
 * a copy of the candidate that each lane keeps in a scratch folder. */
#include "cli/reduce.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/stop.h"
#include "base/text.h"
#include "base/words.h"
#include "target/crash.h"
#include "target/scratch.h"

enum { FIRST_TIMEOUT = 120 * G_USEC_PER_SEC, HANG_TIMEOUT = 10 * G_USEC_PER_SEC };
enum { OUTPUT_LIMIT = 64 << 20, SHOWN_BYTES_MAX = 2000 };

/* A cut often makes an endless loop; there is no need to wait long for one. */
enum { SLOWDOWN_MAX = 10, TIMEOUT_LEAST = G_USEC_PER_SEC / 2 };

typedef struct {
    Job *job;
    const Conditions *conditions;
    GRegex *pattern;
    GStrv flags[2]; /* both NULL unless two runs are compared */
    Limits limits;
    _Atomic gint64 timeout; /* follows the latest interesting run, unless the user has fixed it */
    GPtrArray *paths;       /* one for each lane */

    char *signature;       /* of the crash that is held */
    char *sharp_signature; /* the same with a debugger's help, if it takes that to tell it */
    bool debugs;           /* candidates must match that as well */
    GError *_Atomic error;
} Tester;

static void tester_clear(Tester *tester) {
    g_clear_pointer(&tester->pattern, g_regex_unref);
    g_strfreev(tester->flags[0]);
    g_strfreev(tester->flags[1]);
    g_ptr_array_unref(tester->paths);
    g_free(tester->signature);
    g_free(tester->sharp_signature);
    if (tester->error) g_error_free(tester->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tester, tester_clear)

/* One try of one candidate. */
typedef struct {
    const char *path;
    int number;
    Outcome outcomes[2];
    const char *objection; /* NULL if it was interesting */
} Attempt;

static void attempt_init(Attempt *attempt) {
    *attempt = (Attempt){0};
    attempt->outcomes[0] = outcome_blank();
    attempt->outcomes[1] = outcome_blank();
}

static void attempt_clear(Attempt *attempt) {
    outcome_clear(&attempt->outcomes[0]);
    outcome_clear(&attempt->outcomes[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* The flags follow the program. Without @@, the file comes last. */
static GStrv command_for(const Tester *tester, const Attempt *attempt, int side) {
    g_autofree char *number = g_strdup_printf("%d", attempt->number);
    g_auto(GStrv) form = words_replace(tester->job->options->rest, "REPEATNUM", number);
    g_auto(GStrv) given = words_fill(form, attempt->path);
    GStrv words = words_join((char *[]){given[0], NULL}, tester->flags[side]);
    words_append(&words, given + 1);
    if (!words_have_blank(form)) words_add(&words, attempt->path);
    return words;
}

static char *const *environment_for(const Tester *tester) {
    return tester->conditions->crashes ? (char *const *)crash_environment : NULL;
}

/* NULL if the outcome is no crash. With `debugs`, NULL too if a debugger would add nothing. */
static char *signature_of(const Tester *tester, const Attempt *attempt, bool debugs) {
    int side = tester->flags[0] && attempt->outcomes[0].end != END_DIED;
    g_auto(Crash) crash = {0};
    crash_read(&crash, &attempt->outcomes[side], NULL);
    if (crash.kind == CRASH_NONE || (debugs && !crash.vague)) return NULL;
    if (debugs) {
        g_auto(GStrv) words = command_for(tester, attempt, side);
        crash_debug(&crash, words, environment_for(tester), NULL, &tester->limits);
    }
    return g_strdup(crash.signature ? crash.signature : "out of memory");
}

static const char *object_to_crash(const Tester *tester, const Attempt *attempt) {
    g_autofree char *signature = signature_of(tester, attempt, false);
    if (!signature) return "did not crash";
    if (tester->signature && !g_str_equal(signature, tester->signature)) return "crashed otherwise";
    g_autofree char *sharp = tester->debugs ? signature_of(tester, attempt, true) : NULL;
    return tester->debugs && g_strcmp0(sharp, tester->sharp_signature) ? "crashed elsewhere" : NULL;
}

static bool prints(const Attempt *attempt, const char *text, const GRegex *pattern) {
    for (int i = 0; i < 4; i++) {
        const Outcome *outcome = &attempt->outcomes[i / 2];
        const GString *stream = i % 2 ? outcome->log : outcome->output;
        if (text ? memmem(stream->str, stream->len, text, strlen(text)) != NULL
                 : stream->len &&
                       g_regex_match_full(pattern, stream->str, stream->len, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

static bool are_alike(const Outcome *a, const Outcome *b) {
    return a->end == b->end && a->signal == b->signal && a->exit_status == b->exit_status &&
           g_string_equal(a->output, b->output) && g_string_equal(a->log, b->log);
}

static const char *object(const Tester *tester, const Attempt *attempt) {
    const Conditions *c = tester->conditions;
    const Outcome *a = &attempt->outcomes[0], *b = tester->flags[0] ? a + 1 : a;
    if (a->end == END_SKIPPED || b->end == END_SKIPPED) return "was interrupted";
    if (a->end == END_OUT_OF_MEMORY || b->end == END_OUT_OF_MEMORY) return "passed --memory";
    bool hung = a->end == END_HUNG || b->end == END_HUNG;
    if (hung != (bool)c->hangs) return hung ? "ran past --timeout" : "did not hang";
    if (c->text && !prints(attempt, c->text, NULL)) return "did not print the text";
    if (c->pattern && !prints(attempt, NULL, tester->pattern)) return "printed no match";
    if (a != b && are_alike(a, b)) return "did the same with both sets of flags";
    if (c->crashes) return object_to_crash(tester, attempt);
    bool has_condition = c->hangs || c->text || c->pattern || a != b;
    return has_condition || a->end == END_CLEAN ? NULL : "must exit with status 0";
}

/* False if the command cannot be run. */
static bool try_out(const Tester *tester, unsigned lane, const GString *text, Attempt *attempt,
                    GError **error) {
    Limits limits = tester->limits;
    limits.timeout = tester->timeout;
    attempt->path = tester->paths->pdata[lane];
    for (attempt->number = 1;; attempt->number++) {
        for (int side = 0; side < (tester->flags[0] ? 2 : 1); side++) {
            g_auto(GStrv) words = command_for(tester, attempt, side);
            Launch launch = {words, environment_for(tester)};
            /* A new file for each run, since a test may change or remove it. */
            if (!scratch_write(attempt->path, text->str, text->len, error) ||
                !process_run(&launch, &limits, &attempt->outcomes[side], error))
                return false;
        }
        attempt->objection = object(tester, attempt);
        if (!attempt->objection || attempt->number == tester->conditions->repeats ||
            stop_requested())
            return true;
    }
}

static void allow_for(Tester *tester, const Attempt *attempt) {
    gint64 slowest = MAX(attempt->outcomes[0].microseconds, attempt->outcomes[1].microseconds);
    if (!tester->job->options->limits.timeout && !tester->conditions->hangs)
        tester->timeout = MAX(SLOWDOWN_MAX * slowest, TIMEOUT_LEAST);
}

static Interest test(void *context, unsigned lane, const GString *candidate) {
    Tester *tester = context;
    g_auto(Attempt) attempt;
    attempt_init(&attempt);
    GError *error = NULL, *none = NULL;
    if (try_out(tester, lane, candidate, &attempt, &error)) {
        if (!attempt.objection) allow_for(tester, &attempt);
        return attempt.objection ? INTEREST_NO : INTEREST_YES;
    }
    if (!atomic_compare_exchange_strong(&tester->error, &none, error)) g_error_free(error);
    return INTEREST_GIVE_UP;
}

static void append_stream(GString *message, const char *name, const GString *stream) {
    if (!stream->len) return;
    size_t skipped = stream->len - MIN(stream->len, SHOWN_BYTES_MAX);
    g_autofree char *text = text_printable(stream->str + skipped, stream->len - skipped);
    g_autoptr(GString) lines = g_string_new(g_strchomp(text));
    g_string_replace(lines, "\n", "\n    ", 0);
    g_string_append_printf(message, "\n  %s:\n    %s%s", name, skipped ? "..." : "", lines->str);
}

static bool refuse(const Tester *tester, const Attempt *attempt, GError **error) {
    g_autoptr(GString) details = g_string_new(NULL);
    Attempt shown = {tester->job->input, attempt->number};
    for (int side = 0; side < (tester->flags[0] ? 2 : 1); side++) {
        const Outcome *outcome = &attempt->outcomes[side];
        g_auto(GStrv) words = command_for(tester, &shown, side);
        g_autofree char *line = text_shell_line(words);
        g_string_append_printf(details, "\n  command: %s", line);
        if (outcome->end == END_DIED)
            g_string_append_printf(details, "\n  signal: %s (--crashes keeps a crash)",
                                   g_strsignal(outcome->signal));
        if (outcome->end == END_CLEAN || outcome->end == END_THREW)
            g_string_append_printf(details, "\n  exit status: %d", outcome->exit_status);
        append_stream(details, "standard output", outcome->output);
        append_stream(details, "standard error", outcome->log);
        if (!outcome->output->len && !outcome->log->len) g_string_append(details, "\n  no output");
    }
    return error_set(error, "%s is not interesting to begin with: the command %s%s",
                     tester->job->input, attempt->objection, details->str);
}

/* Runs the original, and learns from it what to hold and how long to wait. */
static bool take_measure(Tester *tester, GError **error) {
    g_auto(Attempt) attempt;
    attempt_init(&attempt);
    tester->job->runs++;
    if (!try_out(tester, 0, tester->job->original, &attempt, error)) return false;
    if (attempt.objection) return refuse(tester, &attempt, error);
    if (tester->conditions->crashes) {
        tester->signature = signature_of(tester, &attempt, false);
        tester->sharp_signature = signature_of(tester, &attempt, true);
    }
    allow_for(tester, &attempt);
    return true;
}

static bool read_conditions(Tester *tester, GError **error) {
    const Conditions *c = tester->conditions;
    for (int side = 0; side < 2 && (c->flags[0] || c->flags[1]); side++) {
        if (!c->flags[side] || !*g_strstrip(c->flags[side]))
            tester->flags[side] = g_new0(char *, 1);
        else if (!g_shell_parse_argv(c->flags[side], NULL, &tester->flags[side], NULL))
            return error_set(error, "--flags-%c has an open quote: %s", 'a' + side, c->flags[side]);
    }
    if (!c->pattern) return true;
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
    tester->pattern = g_regex_new(c->pattern, flags, 0, error);
    return tester->pattern != NULL;
}

/* The copies keep the input's name, but for what a shell would trip over in `sh -c '... @@'`. */
static bool place_copies(Tester *tester, unsigned lanes, GError **error) {
    g_autofree char *name = g_path_get_basename(tester->job->input);
    g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".-", '_');
    while (tester->paths->len < lanes) {
        g_autofree char *folder = scratch_folder(error);
        if (!folder) return false;
        g_ptr_array_add(tester->paths, g_build_filename(folder, name, NULL));
    }
    return true;
}

static bool reduce_on(Tester *tester, unsigned lanes, GError **error) {
    job_reduce(tester->job, lanes, test, tester);
    if (!job_succeeded(tester->job, error)) return false;
    if (!tester->error) return true;
    g_propagate_error(error, atomic_exchange(&tester->error, NULL));
    return false;
}

static bool result_holds(Tester *tester) {
    tester->debugs = tester->sharp_signature != NULL;
    tester->timeout = tester->limits.timeout;
    if (!tester->job->finished) return true;
    tester->job->runs++;
    return test(tester, 0, tester->job->best) == INTEREST_YES || stop_requested();
}

bool reduce_by_command(Job *job, const Conditions *conditions, GError **error) {
    g_auto(Tester) tester = {job, conditions, .limits = job->options->limits,
                             .paths = g_ptr_array_new_with_free_func(g_free)};
    tester.limits.confined = false;
    tester.limits.output = OUTPUT_LIMIT;
    if (!tester.limits.timeout)
        tester.limits.timeout = conditions->hangs ? HANG_TIMEOUT : FIRST_TIMEOUT;
    tester.timeout = tester.limits.timeout;
    unsigned lanes = options_workers(job->options);
    if (!read_conditions(&tester, error) || !place_copies(&tester, lanes, error) ||
        !take_measure(&tester, error) || !reduce_on(&tester, lanes, error))
        return false;
    if (result_holds(&tester)) return true;

    /* It slid to another crash, or runs of the command disturbed each other. */
    if (lanes > 1 || tester.debugs) {
        cli_note("The result does not pass the test. Starting again, %s.\n",
                 tester.debugs ? "with a stack for every crash" : "one run at a time");
        if (!reduce_on(&tester, tester.debugs ? lanes : 1, error)) return false;
        if (result_holds(&tester)) return true;
    }
    cli_note(
        "The result passed the test once but not again. If the test is flaky, use --repeat.\n");
    return true;
}
