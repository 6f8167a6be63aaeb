#include "lang/pickle/experiment.h"

#include "lang/pickle/state.h"

static bool is_same_reader(const Reading *one, const Reading *other) {
    return one->implementation == other->implementation && slice_equal(one->name, other->name);
}

static const Reading *find_reader(const Readings *readings, const Reading *like) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++)
        if (is_same_reader(r, like)) return r;
    return NULL;
}

static void run_sides(const ReaderPair *pair, Experiment *experiment) {
    Results results = *pair->results;
    Case test = *results.test;
    test.text = experiment->payload;
    g_autoptr(GString) request = g_string_new("");
    for (size_t side = 0; side < results.count; side++) {
        Outcome *outcome = &experiment->outcomes[side];
        *outcome = outcome_blank();
        if (!discrepancy_involves(&pair->discrepancy, results.implementations[side])) continue;
        pickle_encode(pair->panel, results.implementations[side], &test, REQUEST_ISOLATE,
                      g_string_truncate(request, 0));
        if (request->len) runner_run(results.runners[side], &request, &outcome, 1, NULL);
    }
    results.outcomes = experiment->outcomes;
    readings_parse(&experiment->readings, &results);
}

static void forget_state(Readings *readings) {
    for (Reading *r = readings->all; r < readings->all + readings->count; r++)
        for (Field field = FIELD_MEMO; field <= FIELD_STACK; field++) r->fields[field] = (Slice){0};
}

Experiment *experiment_run(const ReaderPair *pair, GString *payload) {
    Experiment *experiment = g_new0(Experiment, 1);
    experiment->payload = payload;
    run_sides(pair, experiment);
    Readings *readings = &experiment->readings;
    if (pair->results_only) forget_state(readings);
    const Reading *second = pair->discrepancy.second;
    const Reading *one = find_reader(readings, pair->discrepancy.first);
    const Reading *other = second ? find_reader(readings, second) : one;
    if (one && other)
        experiment->discrepancy =
            discrepancy_between(readings, one, other, panel_settings(pair->panel)->adapters_only);
    return experiment;
}

void experiment_free(Experiment *experiment) {
    if (!experiment) return;
    for (Outcome *it = experiment->outcomes; it < experiment->outcomes + SIDES_MAX; it++)
        if (it->output) outcome_clear(it);
    g_string_free(experiment->payload, TRUE);
    g_free(experiment);
}

bool experiment_reproduces(const ReaderPair *pair, GString *payload) {
    g_autoptr(Experiment) experiment = experiment_run(pair, payload);
    const Discrepancy *now = &experiment->discrepancy, *then = &pair->discrepancy;
    return now->kind == then->kind &&
           (now->kind != DISCREPANCY_ACCEPTANCE || is_same_reader(now->first, then->first));
}
