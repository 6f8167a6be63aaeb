/* Fates are remembered by hash. The first lane is the caller's thread, and each of the others has
 * a thread that waits for the next batch. */
#include "reduce/judge.h"

#include <xxhash.h>

/* A longer candidate takes longer to parse than to run. */
enum { CHECKED_BYTES_MAX = 64 * 1024 };

typedef struct {
    Judge *judge;
    unsigned index;
    GThread *thread;
    GString *candidate;
    Interest interest;
    bool busy;
} Lane;

struct Judge {
    const Reducer *reducer;
    GHashTable *fates; /* hash -> Interest; INTEREST_NO while it waits in a lane */
    bool must_parse;
    bool is_long;           /* the best so far, so that its successors may not have been checked */
    unsigned endless_loops; /* in the best so far */
    Lane *lanes;
    unsigned lane_count, waiting;
    GMutex lock;
    GCond changed;
    bool closing;
};

static void *key_of(const GString *text) {
    return GSIZE_TO_POINTER(XXH3_64bits(text->str, text->len));
}

static void remember(Judge *judge, const GString *text, Interest interest) {
    g_hash_table_insert(judge->fates, key_of(text), GINT_TO_POINTER(interest));
}

static void lane_test(Lane *lane) {
    const Reducer *reducer = lane->judge->reducer;
    lane->interest = reducer->test(reducer->context, lane->index, lane->candidate);
}

static void *lane_serve(void *data) {
    Lane *lane = data;
    Judge *judge = lane->judge;
    g_mutex_lock(&judge->lock);
    while (!judge->closing) {
        if (!lane->busy) {
            g_cond_wait(&judge->changed, &judge->lock);
            continue;
        }
        g_mutex_unlock(&judge->lock);
        lane_test(lane);
        g_mutex_lock(&judge->lock);
        lane->busy = false;
        g_cond_broadcast(&judge->changed);
    }
    g_mutex_unlock(&judge->lock);
    return NULL;
}

Judge *judge_new(const Reducer *reducer) {
    Judge *judge = g_new0(Judge, 1);
    judge->reducer = reducer;
    judge->fates = g_hash_table_new(NULL, NULL);
    judge->lane_count = MAX(reducer->lanes, 1);
    judge->lanes = g_new0(Lane, judge->lane_count);
    g_mutex_init(&judge->lock);
    g_cond_init(&judge->changed);
    for (unsigned i = 0; i < judge->lane_count; i++) {
        Lane *lane = &judge->lanes[i];
        *lane = (Lane){judge, i, .candidate = g_string_new(NULL)};
        if (i) lane->thread = g_thread_new("lane", lane_serve, lane);
    }
    return judge;
}

void judge_free(Judge *judge) {
    g_mutex_lock(&judge->lock);
    judge->closing = true;
    g_cond_broadcast(&judge->changed);
    g_mutex_unlock(&judge->lock);
    for (unsigned i = 0; i < judge->lane_count; i++) {
        if (i) g_thread_join(judge->lanes[i].thread);
        g_string_free(judge->lanes[i].candidate, true);
    }
    g_mutex_clear(&judge->lock);
    g_cond_clear(&judge->changed);
    g_hash_table_unref(judge->fates);
    g_free(judge->lanes);
    g_free(judge);
}

static unsigned count_endless_loops(const Judge *judge, const GString *text) {
    const Syntax *syntax = judge->reducer->syntax;
    return judge->must_parse && syntax->count_endless_loops ? syntax->count_endless_loops(text) : 0;
}

bool judge_admit(Judge *judge, const GString *text) {
    const Syntax *syntax = judge->reducer->syntax;
    remember(judge, text, INTEREST_YES);
    if (!judge->must_parse || judge->is_long)
        judge->must_parse = syntax && syntax->parses && syntax->parses(text);
    judge->is_long = text->len > CHECKED_BYTES_MAX;
    judge->endless_loops = count_endless_loops(judge, text);
    return judge->must_parse;
}

void judge_retire(Judge *judge, const GString *text) {
    remember(judge, text, INTEREST_NO);
}

static bool is_hopeless(const Judge *judge, const GString *candidate) {
    if (!judge->must_parse || candidate->len > CHECKED_BYTES_MAX) return false;
    return !judge->reducer->syntax->parses(candidate) ||
           count_endless_loops(judge, candidate) > judge->endless_loops;
}

Interest judge_offer(Judge *judge, const GString *candidate) {
    void *key = key_of(candidate), *fate;
    if (g_hash_table_lookup_extended(judge->fates, key, NULL, &fate)) return GPOINTER_TO_INT(fate);
    g_hash_table_insert(judge->fates, key, GINT_TO_POINTER(INTEREST_NO));
    if (is_hopeless(judge, candidate)) return INTEREST_NO;
    GString *copy = g_string_truncate(judge->lanes[judge->waiting++].candidate, 0);
    g_string_append_len(copy, candidate->str, candidate->len);
    return INTEREST_NO;
}

unsigned judge_waiting(const Judge *judge) {
    return judge->waiting;
}

bool judge_is_full(const Judge *judge) {
    return judge->waiting == judge->lane_count;
}

static void test_side_by_side(Judge *judge) {
    g_mutex_lock(&judge->lock);
    for (unsigned i = 1; i < judge->waiting; i++) judge->lanes[i].busy = true;
    g_cond_broadcast(&judge->changed);
    g_mutex_unlock(&judge->lock);
    lane_test(&judge->lanes[0]);
    g_mutex_lock(&judge->lock);
    for (unsigned i = 1; i < judge->waiting; i++)
        while (judge->lanes[i].busy) g_cond_wait(&judge->changed, &judge->lock);
    g_mutex_unlock(&judge->lock);
}

bool judge_run(Judge *judge) {
    if (judge->waiting == 1) lane_test(&judge->lanes[0]);
    if (judge->waiting > 1) test_side_by_side(judge);
    bool willing = true;
    for (unsigned i = 0; i < judge->waiting; i++) {
        const Lane *lane = &judge->lanes[i];
        if (lane->interest == INTEREST_YES) remember(judge, lane->candidate, INTEREST_YES);
        if (lane->interest == INTEREST_GIVE_UP) willing = false;
    }
    judge->waiting = 0;
    return willing;
}
