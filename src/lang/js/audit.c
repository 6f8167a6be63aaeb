/* A script that quarrel did not write, or has cut down, may print what is allowed to differ. So
 * before a mismatch is believed, both sides run it once more behind drivers/js/audit.js. If that
 * met the end of the stack, or if the sides then agree, the mismatch is excused. */
#include <string.h>
#include <xxhash.h>

#include "base/text.h"
#include "lang/js/audited.h"
#include "lang/js/compare.h"

enum { FURTHER_IN = 32 };

/* Takes the auditor's lines out of an output, and returns the weightiest, interned. */
static const char *take_remarks(GString *output, const char *reason) {
    g_autofree char *mark = g_strconcat(runner_token(), "!", NULL);
    for (char *line; (line = memmem(output->str, output->len, mark, strlen(mark)));) {
        size_t length = strcspn(line, "\n");
        g_autofree char *remark = g_strndup(line + strlen(mark), length - strlen(mark));
        if (!reason || g_str_equal(remark, JS_EXHAUSTED)) reason = text_intern(remark);
        g_string_erase(output, line - output->str, (gssize)(length + (line[length] != '\0')));
    }
    return reason;
}

static bool run_script(const Panel *panel, Implementation *implementation, const GString *script,
                       Outcome *outcome) {
    g_autoptr(Runner) runner = runner_new(implementation, &panel->limits, ".js");
    return runner_run_file(runner, (CaseFile){script}, outcome, NULL);
}

static bool run_at_depth(const Panel *panel, Implementation *implementation, const GString *source,
                         unsigned depth, Outcome *outcome) {
    g_autofree char *run = profile_value(implementation->profile, "shell", "script");
    g_autoptr(GString) script = g_string_new("");
    g_string_printf(script, "(function down(depth) { if (depth) down(depth - 1); else %s(",
                    run ? run : "(0, eval)");
    js_append_literal(script, source->str, source->len);
    g_string_append_printf(script, "); })(%u);\n", depth);
    return run_script(panel, implementation, script, outcome);
}

/* A promise that nothing handles swallows an error where no watcher can see it. But a script that
 * meets the end of the stack tends to print something else if it starts a few calls further in. */
static bool feels_the_stack(const Panel *panel, Implementation *implementation,
                            const GString *source) {
    if (!strstr(source->str, "async") && !strstr(source->str, "Promise")) return false;
    g_auto(Outcome) shallow = outcome_blank(), deep = outcome_blank();
    return run_at_depth(panel, implementation, source, 0, &shallow) &&
           run_at_depth(panel, implementation, source, FURTHER_IN, &deep) &&
           !g_string_equal(shallow.output, deep.output);
}

static const char *run_audit(const Panel *panel, const Hearing *hearing, const Dispute *dispute) {
    Outcome outcomes[SIDES_MAX];
    const char *reason = NULL;
    bool ran = true;
    for (size_t side = 0; side < hearing->count; side++) {
        outcomes[side] = outcome_blank();
        if (side != dispute->odd && side != dispute->witness) continue;
        Implementation *implementation = hearing->implementations[side];
        g_autoptr(GString) script =
            js_audited(hearing->test->text, implementation->profile, dispute->across_engines);
        ran &= run_script(panel, implementation, script, &outcomes[side]);
        reason = take_remarks(outcomes[side].output, reason);
    }
    Hearing again = {hearing->test, hearing->implementations, outcomes, hearing->count};
    Dispute remaining;
    if (g_strcmp0(reason, JS_EXHAUSTED) != 0 &&
        (!ran || js_dispute_find(&remaining, panel, &again)))
        reason = NULL;
    for (size_t side = 0; side < hearing->count; side++) outcome_clear(&outcomes[side]);
    Implementation *witness = hearing->implementations[dispute->witness];
    return !reason && feels_the_stack(panel, witness, hearing->test->text) ? JS_EXHAUSTED : reason;
}

static XXH64_hash_t hash_words(char *const *words, XXH64_hash_t hash) {
    for (; words && *words; words++) hash = XXH3_64bits_withSeed(*words, strlen(*words), hash);
    return hash;
}

/* An audit holds for one text on two programs with their flags; a bisection meets many. */
static XXH64_hash_t audit_key(const Hearing *hearing, const Dispute *dispute) {
    XXH64_hash_t hash = XXH3_64bits(hearing->test->text->str, hearing->test->text->len);
    for (int i = 0; i < 2; i++) {
        const Implementation *side = hearing->implementations[i ? dispute->witness : dispute->odd];
        hash = hash_words(side->command, hash_words(side->flags, hash_words(side->launcher, hash)));
    }
    return hash;
}

const char *js_audit(const Panel *panel, const Hearing *hearing, const Dispute *dispute) {
    /* A case is confirmed several times running. */
    static _Thread_local struct {
        XXH64_hash_t key;
        const char *reason;
    } last;
    XXH64_hash_t key = audit_key(hearing, dispute);
    if (last.key != key) last.reason = run_audit(panel, hearing, dispute);
    last.key = key;
    return last.reason;
}
