/* A sweep is a group test. It applies a run of proposals at once, takes longer runs while they
 * succeed, and bisects a run that fails, so that k proposals that fail among n cost about
 * k log(n/k) runs. Proposals that combine all refer to the text that the sweep began with, which
 * is therefore parsed once however many succeed.
 *
 * Spare lanes try what would come next if the candidates before them failed. The sweep then takes
 * the same steps as with one lane, and so reaches the same result. */
#include "reduce/sweep.h"

#include <math.h>
#include <string.h>

#include "base/stop.h"

enum { BOLD_LEAST = 32 };

/* Where the search stands. It is copied to look ahead. */
typedef struct {
    size_t next;     /* the first proposal not yet settled */
    size_t stride;   /* the length of run that is expected to succeed */
    size_t suspects; /* while bisecting, this many from `next` on are known to fail together */
    size_t streak;   /* proposals accepted since the last that failed */
} Search;

typedef struct {
    size_t count, first, last;
} Run;

enum { BYTE_FREE, BYTE_TAKEN };

typedef struct {
    Reduction *reduction;
    const Pass *pass;
    Edits edits;
    GString *base;      /* the text that the edits refer to */
    GByteArray *taken;  /* for each byte of it, whether it is opaque or an edit has changed it */
    GByteArray *moot;   /* for each proposal, whether it is known not to apply */
    GArray *accepted;   /* Replacement, sorted */
    GArray *tried;      /* Replacement: those of the run in hand */
    GArray *merged;     /* Replacement: both together */
    GString *candidate; /* the base with `merged` made */
} Sweep;

/* Whether the proposal leaves the fixed ends alone, adds no length and has not failed before. */
static bool is_worth_trying(const Sweep *sweep, size_t index) {
    const Reduction *reduction = sweep->reduction;
    size_t count, removed = 0, added = 0;
    const Replacement *parts = edits_proposal(&sweep->edits, index, &count);
    for (size_t i = 0; i < count; i++) {
        if (parts[i].start < reduction->region.head) return false;
        if (parts[i].end > sweep->base->len - reduction->region.tail) return false;
        removed += parts[i].end - parts[i].start;
        added += parts[i].size;
    }
    if (!count || added > removed) return false;
    if (added == removed && count == 1 && !sweep->pass->normalizes &&
        memcmp(sweep->edits.bytes->str + parts->offset, sweep->base->str + parts->start, added) >=
            0)
        return false;
    return !rejected_contain(reduction->rejected, sweep->pass, &sweep->edits, index);
}

static void zero(GByteArray *array, size_t size) {
    memset(g_byte_array_set_size(array, size + 1)->data, 0, size + 1);
}

static void propose(Sweep *sweep) {
    const GString *text = sweep->reduction->text;
    g_string_append_len(g_string_truncate(sweep->base, 0), text->str, text->len);
    edits_reset(&sweep->edits);
    sweep->pass->propose(sweep->base, &sweep->edits);
    g_array_set_size(sweep->accepted, 0);
    zero(sweep->taken, text->len);
    zero(sweep->moot, edits_count(&sweep->edits));
    const Syntax *guard = sweep->reduction->guard;
    if (guard && guard->mark_opaque) guard->mark_opaque(text, sweep->taken->data);
}

/* An insertion claims the byte after it. */
static size_t claim_of(const Replacement *part) {
    return MAX(part->end - part->start, 1);
}

static void mark(Sweep *sweep, const Replacement *parts, size_t count, int state) {
    for (size_t i = 0; i < count; i++)
        memset(sweep->taken->data + parts[i].start, state, claim_of(&parts[i]));
}

static bool collides(const Sweep *sweep, const Replacement *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (memchr(sweep->taken->data + parts[i].start, BYTE_TAKEN, claim_of(&parts[i])))
            return true;
    return false;
}

/* Fills `tried` with the next run: proposals that clash neither with each other nor with those
 * accepted. */
static Run gather(Sweep *sweep, const Search *search) {
    size_t wanted = search->suspects ? MAX(search->suspects / 2, 1) : search->stride;
    Run run = {0};
    g_array_set_size(sweep->tried, 0);
    for (size_t i = search->next; i < edits_count(&sweep->edits) && run.count < wanted; i++) {
        if (sweep->moot->data[i]) continue;
        size_t count;
        const Replacement *parts = edits_proposal(&sweep->edits, i, &count);
        bool clashes = collides(sweep, parts, count);
        if (clashes && run.count) continue;
        sweep->moot->data[i] = clashes || !is_worth_trying(sweep, i);
        if (sweep->moot->data[i]) continue;
        mark(sweep, parts, count, BYTE_TAKEN);
        g_array_append_vals(sweep->tried, parts, count);
        if (!run.count++) run.first = i;
        run.last = i;
    }
    mark(sweep, (Replacement *)sweep->tried->data, sweep->tried->len, BYTE_FREE);
    return run;
}

/* Adjacent deletions are joined, which keeps the list as short as the text. */
static void merge(Sweep *sweep) {
    const Replacement *a = (Replacement *)sweep->accepted->data,
                      *b = (Replacement *)sweep->tried->data;
    size_t i = 0, j = 0, a_count = sweep->accepted->len, b_count = sweep->tried->len, count = 0;
    Replacement *merged = (Replacement *)g_array_set_size(sweep->merged, a_count + b_count)->data;
    while (i < a_count || j < b_count) {
        bool from_a = j == b_count || (i < a_count && a[i].start < b[j].start);
        Replacement next = from_a ? a[i++] : b[j++];
        if (count && !next.size && merged[count - 1].end == next.start)
            merged[count - 1].end = next.end;
        else
            merged[count++] = next;
    }
    g_array_set_size(sweep->merged, count);
}

static bool is_progress(const Sweep *sweep) {
    const GString *candidate = sweep->candidate, *text = sweep->reduction->text;
    size_t tail = sweep->reduction->region.tail;
    if (tail && candidate->str[candidate->len - tail - 1] != '\n') return false;
    if (candidate->len != text->len) return candidate->len < text->len;
    int order = memcmp(candidate->str, text->str, text->len);
    return sweep->pass->normalizes ? order != 0 : order < 0;
}

/* Builds the candidate from `tried`, and offers it to the judge. */
static Interest offer(Sweep *sweep) {
    edits_sort(sweep->tried);
    merge(sweep);
    edits_apply(&sweep->edits, sweep->merged, sweep->base, sweep->candidate);
    if (!is_progress(sweep)) return INTEREST_NO;
    const Syntax *guard = sweep->reduction->guard;
    if (guard && guard->is_simpler && !guard->is_simpler(sweep->candidate, sweep->reduction->text))
        return INTEREST_NO;
    return judge_offer(sweep->reduction->judge, sweep->candidate);
}

static void search_fail(Search *search, Run run) {
    if (run.count > 1) {
        search->suspects = run.count;
        return;
    }
    size_t stride = sqrt((double)search->stride * search->streak);
    *search = (Search){.next = run.last + 1, .stride = MAX(stride, 1)};
}

static void search_succeed(Search *search, Run run) {
    search->next = run.last + 1;
    search->streak += run.count;
    if (search->suspects)
        search->suspects -= run.count;
    else
        search->stride = MAX(search->stride, search->streak);
}

static void look_ahead(Sweep *sweep, Search search, Run run) {
    while (!judge_is_full(sweep->reduction->judge)) {
        search_fail(&search, run);
        run = gather(sweep, &search);
        if (!run.count || offer(sweep) == INTEREST_YES) break;
    }
}

/* Leaves the run's candidate in hand. */
static bool succeeds(Sweep *sweep, const Search *search, Run run) {
    Reduction *reduction = sweep->reduction;
    Interest known = offer(sweep);
    if (!judge_waiting(reduction->judge)) {
        reduction->gave_up = stop_overdue(); /* no test will say so while nothing parses */
        return known == INTEREST_YES;
    }
    bool looks_ahead = !judge_is_full(reduction->judge);
    look_ahead(sweep, *search, run);
    reduction->gave_up = !judge_run(reduction->judge);
    if (!looks_ahead) return judge_offer(reduction->judge, sweep->candidate) == INTEREST_YES;
    gather(sweep, search);
    return offer(sweep) == INTEREST_YES;
}

void reduction_adopt(Reduction *reduction, const GString *text) {
    const Reducer *reducer = reduction->reducer;
    g_string_append_len(g_string_truncate(reduction->text, 0), text->str, text->len);
    if (reducer->improved) reducer->improved(reducer->context, reduction->text);
}

static void accept(Sweep *sweep, Search *search, Run run) {
    /* Sorting earlier could undo what a pass has normalized, for ever. */
    if (sweep->pass->normalizes) judge_retire(sweep->reduction->judge, sweep->reduction->text);
    reduction_adopt(sweep->reduction, sweep->candidate);
    if (!sweep->pass->combines) {
        rejected_follow(sweep->reduction->rejected, sweep->merged);
        propose(sweep);
        search->next = run.first;
        return;
    }
    mark(sweep, (Replacement *)sweep->tried->data, sweep->tried->len, BYTE_TAKEN);
    g_array_set_size(sweep->accepted, 0);
    g_array_append_vals(sweep->accepted, sweep->merged->data, sweep->merged->len);
    search_succeed(search, run);
}

static size_t first_stride(const SweepStep *step, size_t proposals) {
    if (!step->pass->combines) return 1;
    if (step->pass->cosmetic) return proposals;
    return step->bold && proposals >= BOLD_LEAST ? proposals / 4 : 1;
}

static bool search_all(Sweep *sweep, SweepStep *step) {
    Reduction *reduction = sweep->reduction;
    Search search = {.stride = first_stride(step, edits_count(&sweep->edits))};
    size_t failures = 0;
    bool improved = false;
    step->broke_off = false;
    for (Run run; !reduction->gave_up && (run = gather(sweep, &search)).count;) {
        step->broke_off = failures == step->patience;
        if (step->broke_off) break;
        if (succeeds(sweep, &search, run)) {
            accept(sweep, &search, run);
            improved = true;
            continue;
        }
        if (run.count == 1)
            rejected_add(reduction->rejected, sweep->pass, &sweep->edits, run.first);
        failures += run.count == 1;
        search_fail(&search, run);
    }
    return improved;
}

bool sweep_run(Reduction *reduction, SweepStep *step) {
    g_autoptr(GString) base = g_string_new(NULL);
    g_autoptr(GString) candidate = g_string_new(NULL);
    g_autoptr(GByteArray) taken = g_byte_array_new();
    g_autoptr(GByteArray) moot = g_byte_array_new();
    g_autoptr(GArray) accepted = g_array_new(false, false, sizeof(Replacement));
    g_autoptr(GArray) tried = g_array_new(false, false, sizeof(Replacement));
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(Replacement));
    Sweep sweep = {reduction, step->pass, {0},   base,   taken,
                   moot,      accepted,   tried, merged, candidate};
    sweep.edits = edits_blank();
    propose(&sweep);
    bool improved = search_all(&sweep, step);
    rejected_follow(reduction->rejected, accepted);
    edits_clear(&sweep.edits);
    return improved;
}
