#include "unit.h"

#include <sched.h>
#include <unistd.h>

#include "campaign/core.h"

typedef struct {
    int lock;
    cpu_set_t cores;
} Claim;

static void *claim(void *data) {
    Claim *made = data;
    made->lock = core_claim();
    sched_getaffinity(0, sizeof made->cores, &made->cores);
    return NULL;
}

/* Campaigns elsewhere on the machine may hold any of the cores. */
TEST(no_two_workers_are_bound_to_one_core) {
    cpu_set_t all, taken;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&taken);
    int count = CPU_COUNT(&all) + 1;
    g_autofree Claim *claims = g_new(Claim, count);
    int bound = 0;
    for (Claim *made = claims; made < claims + count; made++) {
        g_thread_join(g_thread_new("worker", claim, made));
        assert_int_equal(CPU_COUNT(&made->cores), made->lock < 0 ? CPU_COUNT(&all) : 1);
        if (made->lock < 0) continue;
        CPU_OR(&taken, &taken, &made->cores);
        assert_int_equal(CPU_COUNT(&taken), ++bound);
    }
    for (int i = 0; i < count; i++) close(claims[i].lock);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_two_workers_are_bound_to_one_core)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
