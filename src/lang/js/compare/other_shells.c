/* Asks the shells on PATH that are no targets: other versions of an engine, for whether they have
 * its bug, and other engines, to check a doubtful vote. */
#include <stdlib.h>

#include "base/words.h"
#include "lang/js/compare/describe.h"
#include "lang/js/engines/ask.h"

static bool is_same_file(const char *one, const char *other) {
    g_autofree char *first = realpath(one, NULL), *second = realpath(other, NULL);
    return first && g_strcmp0(first, second) == 0;
}

static bool is_program_of(const Profile *profile, const Target *target) {
    g_auto(GStrv) programs = profile_words(profile, "profile", "programs");
    return words_contain(programs, target->name);
}

static bool was_asked(const Finding *finding, const char *version) {
    const json_t *asked = json_object_get(finding->details, "other_shells");
    for (size_t i = 0; i < json_array_size(asked); i++)
        if (g_str_equal(json_text_at(json_array_get(asked, i), "version"), version)) return true;
    return false;
}

/* NULL if it does not work. A full probe would take dozens of runs. */
static Engine *open_shell(const Panel *panel, const Target *target) {
    g_autoptr(Engine) engine = js_engine_detect(target, &panel->limits, NULL);
    if (!engine || !js_engine_read_profile(engine, NULL)) return NULL;
    g_auto(GStrv) safety = profile_words(engine->profile, "shell", "safety");
    words_append(&engine->base->launcher, safety);
    return g_steal_pointer(&engine);
}

static void add_answer(Finding *finding, const Engine *engine, const char *name, json_t *value) {
    if (!json_object_get(finding->details, "other_shells"))
        json_object_set_new(finding->details, "other_shells", json_array());
    json_array_append_new(json_object_get(finding->details, "other_shells"),
                          json_pack("{so so so}", "name", json_of_text(engine->name, -1), "version",
                                    json_of_text(engine->version, -1), name, value));
}

/* Runs the case as the side does, with those of its flags that this version takes. */
static bool run_as_side(const Panel *panel, const Results *results, size_t side,
                        const Engine *version, Outcome *outcome) {
    const Implementation *model = results->implementations[side];
    g_autoptr(Implementation) same = implementation_copy(version->base);
    g_auto(GStrv) wanted = NULL;
    g_auto(GStrv) all = words_join(model->launcher + 1, model->flags);
    for (GStrv flag = all; *flag; flag++)
        if (**flag == '-' && !words_contain(same->launcher, *flag)) words_add(&wanted, *flag);
    g_auto(GStrv) accepted =
        wanted ? js_ask_flags(version, &panel->limits, wanted, js_simple_exam) : NULL;
    if (accepted) words_append(&same->flags, accepted);
    if (js_side(panel, side)->before) {
        g_strfreev(same->command);
        same->command = g_strdupv(model->command);
    }
    return js_rerun(panel, results, same, outcome);
}

/* The side of the mismatch whose outcome this is, or -1. */
static int side_like(const Panel *panel, const Results *results, const Mismatch *mismatch,
                     const Engine *engine, const Outcome *outcome) {
    if (js_is_same_outcome(panel, results, mismatch->odd, engine, outcome))
        return (int)mismatch->odd;
    return js_is_same_outcome(panel, results, mismatch->witness, engine, outcome)
               ? (int)mismatch->witness
               : -1;
}

static void add_agreement(const Results *results, int side, const Engine *engine,
                          Finding *finding) {
    if (side < 0) return;
    add_answer(finding, engine, "agrees_with",
               json_of_text(results->implementations[side]->name, -1));
}

/* A wrong result may depend on when code is optimized, so it need not be the same one. */
static void try_tiers(const Panel *panel, const Results *results, const Mismatch *mismatch,
                      const Engine *version, const Outcome *optimized, Finding *finding) {
    g_auto(Outcome) reference = outcome_blank();
    if (optimized->end == END_SKIPPED || optimized->end > END_THREW ||
        !run_as_side(panel, results, mismatch->witness, version, &reference))
        return;
    int like = side_like(panel, results, mismatch, version, &reference);
    if (like < 0) return;
    bool agree = js_is_same_outcome(panel, results, like, version, optimized);
    add_answer(finding, version, "affected", json_boolean(!agree));
}

/* A version that does anything else, as one that lacks a feature does, has told nothing. */
static void try_version(const Panel *panel, const Results *results, size_t side,
                        const Mismatch *mismatch, const Engine *version, Finding *finding) {
    g_auto(Outcome) outcome = outcome_blank();
    if (!run_as_side(panel, results, side, version, &outcome)) return;
    if (!mismatch) {
        bool crashes = js_is_same_outcome(panel, results, side, version, &outcome);
        if (crashes || outcome.end == END_CLEAN)
            add_answer(finding, version, "affected", json_boolean(crashes));
        return;
    }
    int like = side_like(panel, results, mismatch, version, &outcome);
    if (!mismatch->across_engines)
        try_tiers(panel, results, mismatch, version, &outcome, finding);
    else if (like >= 0 && json_object_get(finding->details, "odd_one_out"))
        add_answer(finding, version, "affected", json_boolean(like == (int)side));
    else
        add_agreement(results, like, version, finding);
}

void js_try_other_versions(const Panel *panel, const Results *results, size_t side,
                           const Mismatch *mismatch, Finding *finding) {
    const Engine *engine = js_side(panel, side)->engine;
    g_autoptr(GPtrArray) found = target_search("js");
    for (guint i = 0; i < found->len; i++) {
        const Target *target = found->pdata[i];
        if (!is_program_of(engine->profile, target) ||
            is_same_file(target->program, engine->base->launcher[0]))
            continue;
        g_autoptr(Engine) version = open_shell(panel, target);
        if (version && g_str_equal(version->profile->name, engine->profile->name) &&
            !g_str_equal(version->version, engine->version) &&
            !was_asked(finding, version->version))
            try_version(panel, results, side, mismatch, version, finding);
    }
}

static bool has_voted(const Panel *panel, const Results *results, const Profile *profile) {
    for (size_t side = 0; side < results->count; side++)
        if (results->outcomes[side].end != END_SKIPPED &&
            g_str_equal(js_side(panel, side)->engine->profile->name, profile->name))
            return true;
    return false;
}

/* The first of the profile's programs that works; NULL if none does. */
static Engine *open_first(const Panel *panel, const Profile *profile, const GPtrArray *found) {
    Engine *engine = NULL;
    for (guint i = 0; i < found->len && !engine; i++)
        if (is_program_of(profile, found->pdata[i])) engine = open_shell(panel, found->pdata[i]);
    return engine;
}

void js_try_other_engines(const Panel *panel, const Results *results, const Mismatch *mismatch,
                          Finding *finding) {
    g_autoptr(GPtrArray) found = target_search("js"), profiles = js_engine_profiles();
    for (guint i = 0; i < profiles->len; i++) {
        if (has_voted(panel, results, profiles->pdata[i])) continue;
        g_autoptr(Engine) engine = open_first(panel, profiles->pdata[i], found);
        g_auto(Outcome) outcome = outcome_blank();
        if (engine && js_rerun(panel, results, engine->base, &outcome))
            add_agreement(results, side_like(panel, results, mismatch, engine, &outcome), engine,
                          finding);
    }
}
