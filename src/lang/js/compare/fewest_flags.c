/* A tier takes half a dozen flags, of which a bug needs one or two. The user's own flags stay, and
 * so do those for every run, which keep a shell safe and its compilers on one thread. */
#include "base/words.h"
#include "lang/js/compare/describe.h"

typedef struct {
    const Panel *panel;
    const Results *results;
    size_t side;
    GStrv kept; /* the program and the flags that stay */
} FlagTrial;

static Implementation *with_flags(const FlagTrial *trial, char *const *flags) {
    Implementation *shorter = implementation_copy(trial->results->implementations[trial->side]);
    g_strfreev(shorter->launcher);
    g_strfreev(shorter->flags);
    shorter->launcher = g_strdupv(trial->kept);
    shorter->flags = words_join(flags, NULL);
    return shorter;
}

static bool are_enough(const FlagTrial *trial, char *const *flags) {
    g_autoptr(Implementation) shorter = with_flags(trial, flags);
    g_auto(Outcome) outcome = outcome_blank();
    return js_rerun(trial->panel, trial->results, shorter, &outcome) &&
           js_is_same_outcome(trial->panel, trial->results, trial->side,
                              js_side(trial->panel, trial->side)->engine, &outcome);
}

/* NULL if none can go. */
static GStrv fewer_than(const FlagTrial *trial, char *const *all) {
    if (!*all) return NULL;
    g_auto(GStrv) flags = g_new0(char *, 1);
    if (!are_enough(trial, flags)) words_append(&flags, all);
    for (guint i = g_strv_length(flags); i-- > 0 && flags[1];) {
        g_auto(GStrv) fewer = words_without(flags, i);
        if (!are_enough(trial, fewer)) continue;
        g_strfreev(flags);
        flags = g_steal_pointer(&fewer);
    }
    bool repeats = g_strv_length(flags) < g_strv_length((GStrv)all) && are_enough(trial, flags);
    return repeats ? g_steal_pointer(&flags) : NULL;
}

/* NULL if it cannot be made shorter. */
static GStrv shortest_command(const Panel *panel, const Results *results, size_t side) {
    const Implementation *implementation = results->implementations[side];
    g_auto(GStrv) kept = NULL, optional = g_new0(char *, 1);
    for (GStrv word = implementation->launcher; *word; word++) {
        bool stays = words_contain(js_side(panel, side)->engine->stress_launcher, *word);
        words_add(stays ? &kept : &optional, *word);
    }
    words_append(&optional, implementation->flags);
    FlagTrial trial = {panel, results, side, kept};
    g_auto(GStrv) flags = kept ? fewer_than(&trial, optional) : NULL;
    if (!flags) return NULL;
    g_autoptr(Implementation) shorter = with_flags(&trial, flags);
    g_autoptr(Runner) runner = runner_new(shorter, &panel->limits, ".js");
    return runner_command(runner, case_file(results->test));
}

void js_shorten_commands(const Panel *panel, const Results *results, Finding *finding) {
    size_t i;
    json_t *outcome;
    json_array_foreach(json_object_get(finding->details, "outcomes"), i, outcome) {
        size_t side = 0;
        while (side < results->count &&
               !g_str_equal(results->implementations[side]->name, json_text_at(outcome, "name")))
            side++;
        g_auto(GStrv) command =
            side < results->count ? shortest_command(panel, results, side) : NULL;
        if (!command) continue;
        json_object_set_new(outcome, "command", json_of_words(command));
        json_array_set_new(json_object_get(finding->details, "commands"), i,
                           json_of_words(command));
    }
}
