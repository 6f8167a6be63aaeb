#include "campaign/refiner.h"

#include "base/machine.h"
#include "campaign/forecast.h"

enum { STEPS_MAX = 96 };

static const double time_share = 0.18; /* of a case's time, for refining the next */
static const double cost_least = 0.02;

struct Refiner {
    Scheduler *scheduler;
    const Budget *budget;
    Forecast *forecast;
    Tree best;
};

Refiner *refiner_new(Scheduler *scheduler, const Budget *budget) {
    return g_memdup2(&(Refiner){scheduler, budget, forecast_new()}, sizeof(Refiner));
}

void refiner_free(Refiner *refiner) {
    forecast_free(refiner->forecast);
    tree_clear(&refiner->best);
    g_free(refiner);
}

void refiner_learn(Refiner *refiner, const Tree *tree, gint64 cpu_time) {
    if (!budget_is_slow(refiner->budget)) return;
    double cost = (double)cpu_time / budget_mean_time(refiner->budget);
    forecast_learn(refiner->forecast, tree, (float)MAX(cost, cost_least));
}

void refiner_improve(Refiner *refiner, Case *test, Tree *tree) {
    if (!budget_is_slow(refiner->budget)) return;
    gint64 deadline =
        machine_thread_time() + (gint64)(time_share * budget_mean_time(refiner->budget));
    uint32_t theme = forecast_theme(tree);
    bool comparable = test->comparable, shows_best = true;
    float best = forecast_promise(refiner->forecast, tree);
    tree_copy(&refiner->best, tree);
    for (int step = 0; step < STEPS_MAX && machine_thread_time() < deadline; step++) {
        bool is_alike = scheduler_redraw(refiner->scheduler, &refiner->best, test, tree) &&
                        test->comparable == comparable && forecast_theme(tree) == theme;
        float promise = is_alike ? forecast_promise(refiner->forecast, tree) : 0;
        shows_best = promise > best;
        if (!shows_best) continue;
        best = promise;
        tree_copy(&refiner->best, tree);
    }
    if (!shows_best) scheduler_replay(refiner->scheduler, &refiner->best, test, tree);
}
