#include "campaign/progress.h"

#include "base/text.h"
#include "choice/steering.h"

static const struct {
    const char *name;
    size_t offset;
} counters[] = {
#define COUNTER(name)                                                                              \
    { #name, offsetof(Progress, name) }
    COUNTER(cases),  COUNTER(bytes),       COUNTER(compiled),
    COUNTER(clean),  COUNTER(timeouts),    COUNTER(out_of_memory),
    COUNTER(reruns), COUNTER(unconfirmed), COUNTER(judged),
#undef COUNTER
};

static guint64 counter(const Progress *progress, size_t index) {
    return G_STRUCT_MEMBER(guint64, progress, counters[index].offset);
}

void progress_count(Progress *progress, const Case *test, const Verdict *verdict) {
    progress->cases++;
    progress->judged +=
        verdict->kind == VERDICT_OK || (verdict_is_finding(verdict) && !verdict->runaway);
    progress->bytes += test->text->len;
    progress->compiled += verdict->compiled;
    progress->clean += verdict->clean;
    progress->timeouts += verdict->kind == VERDICT_HANG;
    progress->out_of_memory += verdict->kind == VERDICT_MEMORY;
    for (size_t i = 0; i < TALLIES_MAX; i++) progress->tallies[i] += verdict->tallies[i];
    progress_count_time(progress, verdict);
}

void progress_count_time(Progress *progress, const Verdict *verdict) {
    progress->target_time += verdict->microseconds;
    if (verdict->kind == VERDICT_HANG) progress->timeout_time += verdict->microseconds;
}

static void add_effort(Effort *effort, Effort more) {
    effort->cases += more.cases;
    effort->features += more.features;
    effort->cpu_time += more.cpu_time;
}

void progress_count_origin(Progress *progress, Origin origin, const Verdict *verdict,
                           unsigned novelty) {
    add_effort(&progress->origins[origin], (Effort){1, novelty, verdict->cpu_time});
}

guint64 progress_drop(Progress *progress, const char *reason, guint64 count) {
    Dropped *row = progress->dropped, *last = row + DROP_REASONS_MAX - 1;
    while (row < last && row->reason && row->reason != reason) row++;
    row->reason = row == last ? text_intern("other reasons") : reason;
    return row->count += count;
}

guint64 progress_dropped(const Progress *progress) {
    guint64 sum = 0;
    for (size_t i = 0; i < DROP_REASONS_MAX; i++) sum += progress->dropped[i].count;
    return sum;
}

void progress_add(Progress *progress, const Progress *more) {
    for (size_t i = 0; i < DROP_REASONS_MAX && more->dropped[i].reason; i++)
        progress_drop(progress, more->dropped[i].reason, more->dropped[i].count);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        G_STRUCT_MEMBER(guint64, progress, counters[i].offset) += counter(more, i);
    for (size_t i = 0; i < TALLIES_MAX; i++) progress->tallies[i] += more->tallies[i];
    for (size_t i = 0; i < ORIGINS; i++) add_effort(&progress->origins[i], more->origins[i]);
    progress->target_time += more->target_time;
    progress->timeout_time += more->timeout_time;
    progress->identity_time += more->identity_time;
    progress->edges = MAX(progress->edges, more->edges);
}

static void add_count(json_t *object, const char *name, guint64 count) {
    json_int_t earlier = json_integer_value(json_object_get(object, name));
    json_object_set_new(object, name, json_integer(earlier + count));
}

static void add_seconds(json_t *object, const char *name, gint64 microseconds) {
    double earlier = json_number_value(json_object_get(object, name));
    json_object_set_new(object, name, json_real(earlier + microseconds / 1e6));
}

static json_t *member_object(json_t *object, const char *name) {
    if (!json_object_get(object, name)) json_object_set_new(object, name, json_object());
    return json_object_get(object, name);
}

static void add_rules(json_t *totals, const GArray *rules) {
    json_t *all = member_object(totals, "rules");
    for (guint slot = 1; slot < rules->len; slot++) {
        const RuleCount *count = &g_array_index(rules, RuleCount, slot);
        g_autofree char *name = steering_rule_name(count->menu, count->row);
        json_t *rule = member_object(all, name);
        add_count(rule, "chosen", count->chosen);
        add_count(rule, "failed", count->failed);
    }
}

static void add_origins(json_t *totals, const Effort *efforts) {
    for (Origin origin = 0; origin < ORIGINS; origin++) {
        if (!efforts[origin].cases) continue;
        json_t *effort = member_object(member_object(totals, "origins"), origin_name(origin));
        add_count(effort, "cases", efforts[origin].cases);
        add_count(effort, "features", efforts[origin].features);
        add_count(effort, "microseconds", efforts[origin].cpu_time);
    }
}

json_t *progress_totals(const Progress *progress, const GArray *rules, const Language *language,
                        const json_t *earlier) {
    json_t *totals = json_deep_copy(earlier);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        add_count(totals, counters[i].name, counter(progress, i));
    for (size_t i = 0; i < TALLIES_MAX && language->tallies[i]; i++)
        add_count(totals, language->tallies[i], progress->tallies[i]);
    add_seconds(totals, "seconds", progress->elapsed);
    add_seconds(totals, "target_seconds", progress->target_time);
    add_seconds(totals, "identity_seconds", progress->identity_time);
    add_seconds(totals, "timeout_seconds", progress->timeout_time);
    json_object_set_new(totals, progress->edges ? "edges" : "features",
                        json_integer(progress->features));
    json_object_set_new(totals, "corpus", json_integer(progress->corpus));
    if (progress->seeds || progress->seeds_skipped) {
        json_object_set_new(totals, "seeds", json_integer(progress->seeds));
        json_object_set_new(totals, "seeds_skipped", json_integer(progress->seeds_skipped));
    }
    json_t *dropped = member_object(totals, "dropped");
    for (size_t i = 0; i < DROP_REASONS_MAX && progress->dropped[i].reason; i++)
        add_count(dropped, progress->dropped[i].reason, progress->dropped[i].count);
    add_origins(totals, progress->origins);
    add_rules(totals, rules);
    return totals;
}
