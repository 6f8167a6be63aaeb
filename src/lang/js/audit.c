/* A script that quarrel did not write, or has cut down, may print what is allowed to differ. So
 * before a mismatch is believed, both sides run it once more behind drivers/js/audit.js. If that
 * met the end of the stack, or if the sides then agree, the mismatch is excused. */
#include <string.h>
#include <xxhash.h>

#include "base/asset.h"
#include "base/text.h"
#include "lang/js/compare.h"
#include "lang/js/syntax/token.h"

#define WATCHER "quarrel$caught"

/* Where the script can take statements of ours: after a hashbang and directives. */
static size_t prologue_end(const char *text, const GArray *tokens) {
    size_t end = g_str_has_prefix(text, "#!") ? strcspn(text, "\n") : 0;
    for (guint i = 0; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->start < end || token->kind == TOKEN_COMMENT) continue;
        if (!js_token_is(text, token, "\"use strict\"") &&
            !js_token_is(text, token, "'use strict'"))
            break;
        end = token->end;
    }
    return end;
}

static void append_auditor(GString *script, const Profile *profile, bool across_engines) {
    g_string_append_printf(script,
                           "\n;var " WATCHER " = (function (host, global) {\n%s})({clocks: ",
                           asset_find("drivers/js/audit.js")->text);
    js_append_names(script, profile, "shell", "clocks");
    g_string_append(script, ", tells: ");
    js_append_names(script, profile, "shell", "tells");
    g_string_append_printf(script,
                           ", token: \"%s!\", engines: %d, exhaustion: /%s/i, exhausted: \"%s\"}, "
                           "Function(\"return this\")());\n",
                           runner_token(), across_engines, JS_EXHAUSTION, JS_EXHAUSTED);
}

static bool spells(const char *text, const GArray *tokens, guint index, const char *spelling) {
    return index < tokens->len &&
           js_token_is(text, &g_array_index(tokens, JsToken, index), spelling);
}

/* Copies the text from `done` on, with a call of the watcher in each catch clause. */
static void append_watched(GString *script, const GString *source, const GArray *tokens,
                           size_t done) {
    const char *text = source->str;
    for (guint i = 1; i < tokens->len; i++) {
        if (!spells(text, tokens, i, "catch") || !spells(text, tokens, i - 1, "}")) continue;
        const JsToken *at = &g_array_index(tokens, JsToken, i);
        bool is_bare = spells(text, tokens, i + 1, "{");
        if (!is_bare && !(spells(text, tokens, i + 3, ")") && spells(text, tokens, i + 4, "{")))
            continue;
        g_autofree char *name = is_bare ? g_strdup("quarrel$error")
                                        : g_strndup(text + at[2].start, at[2].end - at[2].start);
        g_string_append_len(script, text + done, (gssize)(at->end - done));
        g_string_append_printf(script, " (%s) { " WATCHER "(%s);", name, name);
        done = at[is_bare ? 1 : 4].end;
    }
    g_string_append_len(script, text + done, (gssize)(source->len - done));
}

static GString *audited(const GString *source, const Profile *profile, bool across_engines) {
    g_autoptr(GArray) tokens = js_tokens(source->str, source->len);
    size_t start = prologue_end(source->str, tokens);
    GString *script = g_string_new_len(source->str, (gssize)start);
    append_auditor(script, profile, across_engines);
    append_watched(script, source, tokens, start);
    return script;
}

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

static const char *run_audit(const Panel *panel, const Hearing *hearing, const Dispute *dispute) {
    Outcome outcomes[SIDES_MAX];
    const char *reason = NULL;
    bool ran = true;
    for (size_t side = 0; side < hearing->count; side++) {
        outcomes[side] = outcome_blank();
        if (side != dispute->odd && side != dispute->witness) continue;
        Implementation *implementation = hearing->implementations[side];
        g_autoptr(GString) script =
            audited(hearing->test->text, implementation->profile, dispute->across_engines);
        g_autoptr(Runner) runner = runner_new(implementation, &panel->limits, ".js");
        ran &= runner_run_file(runner, script, &outcomes[side], NULL);
        reason = take_remarks(outcomes[side].output, reason);
    }
    Hearing again = {hearing->test, hearing->implementations, outcomes, hearing->count};
    Dispute remaining;
    if (g_strcmp0(reason, JS_EXHAUSTED) != 0 &&
        (!ran || js_dispute_find(&remaining, panel, &again)))
        reason = NULL;
    for (size_t side = 0; side < hearing->count; side++) outcome_clear(&outcomes[side]);
    return reason;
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
