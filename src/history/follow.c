/* A finding is always retested in the variant that showed it: one that needs ASan is not fixed just
 * because today's build has none. */
#include "history/follow.h"

#include "report/writeup.h"

typedef struct {
    const Follower *follower;
    Retest retest;
    Bisection bisection;
    const char *last_seen; /* a revision, or "" */
} Followed;

static const json_t *mark_of(const Followed *subject, const char *name) {
    return json_object_get(subject->retest.finding->marks, name);
}

static bool set_mark(const Followed *subject, const char *name, const json_t *value,
                     GError **error) {
    return store_mark(subject->follower->store, subject->retest.finding->id, name, value, error);
}

static bool set_seen(const Followed *subject, const char *revision, GError **error) {
    g_autoptr(json_t) seen = json_pack("{ss so}", "revision", revision, "variant",
                                       json_of_text(subject->bisection.variant, -1));
    return json_equal(seen, mark_of(subject, "seen")) || set_mark(subject, "seen", seen, error);
}

static bool is_worth_bisecting(const Followed *subject) {
    const Follower *follower = subject->follower;
    return follower->bisects && follower->builder->source->vcs &&
           !ignore_matches(follower->ignored, subject->retest.finding);
}

static void tell(const Followed *subject, const json_t *answer, bool fixed) {
    g_autofree char *line = writeup_change(answer, fixed);
    subject->follower->builder->note("%s: %s\n", subject->retest.finding->id, line);
}

static bool still_shows(const Followed *subject, GError **error) {
    const Follower *follower = subject->follower;
    const json_t *is_back = mark_of(subject, "fixed");
    if (is_back) {
        follower->builder->note("%s: it is back\n", subject->retest.finding->id);
        if (!set_mark(subject, "introduced", NULL, error) ||
            !set_mark(subject, "fixed", NULL, error))
            return false;
    }
    if (!set_seen(subject, follower->revision, error)) return false;
    if (!is_worth_bisecting(subject) || (mark_of(subject, "introduced") && !is_back)) return true;
    Change change = {.new = follower->revision,
                     .is_new_tested = true,
                     .hint = is_back ? json_text_at(is_back, "revision") : follower->previous};
    g_autoptr(json_t) answer = bisect_run(&subject->bisection, &change, error);
    if (answer) tell(subject, answer, false);
    return answer;
}

static bool mark_gone(const Followed *subject, GError **error) {
    const Follower *follower = subject->follower;
    g_autoptr(Revision) tip = source_revision(follower->builder->source, follower->revision, error);
    if (!tip) return false;
    g_autoptr(json_t) answer = revision_to_json(tip);
    json_object_set_new(answer, "exact", json_false());
    tell(subject, answer, true);
    return set_mark(subject, "fixed", answer, error);
}

/* One that was found elsewhere counts as fixed only if some older revision shows it. */
static bool is_absent(const Followed *subject, GError **error) {
    const Follower *follower = subject->follower;
    bool was_seen = *subject->last_seen;
    if (mark_of(subject, "fixed") || g_str_equal(subject->last_seen, follower->revision) ||
        (!was_seen && (mark_of(subject, "seen") || subject->retest.finding->flaky)))
        return true;
    if (!is_worth_bisecting(subject)) return !was_seen || mark_gone(subject, error);
    if (was_seen &&
        !source_is_ancestor(follower->builder->source, subject->last_seen, follower->revision))
        return mark_gone(subject, error);

    Change change = {.fixed = true,
                     .new = follower->revision,
                     .is_new_tested = true,
                     .old = was_seen ? subject->last_seen : NULL};
    g_autoptr(json_t) answer = bisect_run(&subject->bisection, &change, error);
    if (!answer) return false;
    if (!bisect_is_bounded(answer)) return set_seen(subject, "", error);
    tell(subject, answer, true);
    return true;
}

/* A fix may cover the best case and not the others, so it is absent only if all of them are. */
static bool look_at_samples(Followed *subject, const GPtrArray *samples, Sight *sight,
                            GError **error) {
    *sight = SIGHT_ABSENT;
    for (guint i = 0; i < samples->len && *sight == SIGHT_ABSENT; i++) {
        subject->retest.finding = samples->pdata[i];
        if (!bisect_sight(&subject->bisection, subject->follower->revision, sight, error))
            return false;
    }
    if (*sight != SIGHT_SHOWN) subject->retest.finding = samples->pdata[0];
    return true;
}

bool follow_finding(const Follower *follower, const char *id, GError **error) {
    g_autoptr(GPtrArray) samples = store_samples(follower->store, id, error);
    if (!samples) return false;
    const Finding *best = samples->pdata[0];
    const json_t *seen = json_object_get(best->marks, "seen");
    Followed subject = {follower, follower->retest, .last_seen = json_text_at(seen, "revision")};
    subject.bisection = (Bisection){
        .builder = follower->builder,
        .variant = *subject.last_seen ? json_text_at(seen, "variant") : follower->variant,
        .retest = &subject.retest,
        .skipped = follower->skipped,
        .store = follower->store,
    };
    /* Nothing can have changed. */
    if (g_str_equal(subject.last_seen, follower->revision) &&
        json_object_get(best->marks, "introduced"))
        return true;
    Sight sight;
    if (!look_at_samples(&subject, samples, &sight, error)) return false;
    return sight == SIGHT_UNKNOWN ||
           (sight == SIGHT_SHOWN ? still_shows : is_absent)(&subject, error);
}
