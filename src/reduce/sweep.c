/* A sweep is a group test. It applies a run of proposals at once, takes longer runs while they
 * succeed, and bisects a run that fails, so that k proposals that fail among n cost about
 * k log(n/k) runs. Proposals that combine all refer to the text that the sweep began with, which
 * is therefore parsed once however many succeed.
 *
 * Spare lanes try what would come next if the candidates before them failed. The sweep then takes
 * the same steps as with one lane, and so reaches the same result. */
#include "reduce/sweep.h"

#include "base/stop.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { DOUBT_CONTEXT = 6, DOUBT_SAMPLE = 64, BOLD_LEAST = 32 };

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
    SweepFlags flags;
    Edits edits;
    GString *base;      /* the text that the edits refer to */
    GByteArray *taken;  /* for each byte of it, whether an edit in hand has changed it */
    GByteArray *moot;   /* for each proposal, whether it is known not to apply */
    GArray *accepted;   /* Replacement, sorted */
    GArray *tried;      /* Replacement: those of the run in hand */
    GArray *merged;     /* Replacement: both together */
    GString *candidate; /* the base with `merged` made */
    GPtrArray *failures;
} Sweep;

static void *doubt_key(const Sweep *sweep, size_t index) {
    size_t count;
    const Replacement *part = edits_proposal(&sweep->edits, index, &count);
    const GString *base = sweep->base;
    XXH64_hash_t hash = count;
    for (const Replacement *end = part + count; part < end; part++) {
        size_t from = part->start - MIN(part->start, DOUBT_CONTEXT);
        size_t to = MIN(part->end + DOUBT_CONTEXT, base->len);
        hash =
            XXH3_64bits_withSeed(base->str + from, MIN(to - from, DOUBT_SAMPLE), hash + to - from);
        hash = XXH3_64bits_withSeed(sweep->edits.bytes->str + part->offset, part->size, hash);
    }
    return GSIZE_TO_POINTER(hash);
}

/* Whether the proposal leaves the fixed ends alone and is progress by itself. */
static bool is_admissible(const Sweep *sweep, size_t index) {
    size_t count, removed = 0, added = 0;
    const Replacement *parts = edits_proposal(&sweep->edits, index, &count);
    for (size_t i = 0; i < count; i++) {
        if (parts[i].start < sweep->reduction->head) return false;
        if (parts[i].end > sweep->base->len - sweep->reduction->tail) return false;
        removed += parts[i].end - parts[i].start;
        added += parts[i].size;
    }
    return added <= removed;
}

static bool is_doubted(const Sweep *sweep, size_t index) {
    Reduction *reduction = sweep->reduction;
    if (sweep->flags & SWEEP_TRUSTING) return false;
    bool doubted = g_hash_table_contains(reduction->doubts, doubt_key(sweep, index));
    reduction->doubted |= doubted;
    return doubted;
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
        bool fits = is_admissible(sweep, i);
        if (fits && run.count && collides(sweep, parts, count)) continue;
        sweep->moot->data[i] = !fits || collides(sweep, parts, count) || is_doubted(sweep, i);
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

static bool is_progress(const GString *candidate, const GString *text) {
    if (candidate->len != text->len) return candidate->len < text->len;
    return memcmp(candidate->str, text->str, text->len) < 0;
}

/* Builds the candidate from `tried`, and offers it to the judge. */
static Interest offer(Sweep *sweep) {
    edits_sort(sweep->tried);
    merge(sweep);
    edits_apply(&sweep->edits, sweep->merged, sweep->base, sweep->candidate);
    if (!is_progress(sweep->candidate, sweep->reduction->text)) return INTEREST_NO;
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
    if (!judge_waiting(reduction->judge)) return known == INTEREST_YES;
    bool looks_ahead = !judge_is_full(reduction->judge);
    look_ahead(sweep, *search, run);
    reduction->gave_up = !judge_run(reduction->judge);
    if (!looks_ahead) return judge_offer(reduction->judge, sweep->candidate) == INTEREST_YES;
    gather(sweep, search);
    return offer(sweep) == INTEREST_YES;
}

static void accept(Sweep *sweep, Search *search, Run run) {
    const Reducer *reducer = sweep->reduction->reducer;
    GString *text = g_string_truncate(sweep->reduction->text, 0);
    g_string_append_len(text, sweep->candidate->str, sweep->candidate->len);
    if (reducer->improved) reducer->improved(reducer->context, text);
    if (!sweep->pass->combines) {
        propose(sweep);
        search->next = run.first;
        return;
    }
    mark(sweep, (Replacement *)sweep->tried->data, sweep->tried->len, BYTE_TAKEN);
    g_array_set_size(sweep->accepted, 0);
    g_array_append_vals(sweep->accepted, sweep->merged->data, sweep->merged->len);
    search_succeed(search, run);
}

static bool search_all(Sweep *sweep) {
    Reduction *reduction = sweep->reduction;
    size_t count = edits_count(&sweep->edits);
    bool bold = sweep->flags & SWEEP_BOLD && sweep->pass->combines && count >= BOLD_LEAST;
    Search search = {.stride = bold ? count / 4 : 1};
    bool improved = false;
    for (Run run; !reduction->gave_up && (run = gather(sweep, &search)).count;) {
        if (succeeds(sweep, &search, run)) {
            accept(sweep, &search, run);
            improved = true;
            continue;
        }
        if (run.count == 1) g_ptr_array_add(sweep->failures, doubt_key(sweep, run.first));
        search_fail(&search, run);
        reduction->gave_up |= stop_signalled();
    }
    return improved;
}

bool sweep_run(Reduction *reduction, const Pass *pass, SweepFlags flags) {
    g_autoptr(GString) base = g_string_new(NULL);
    g_autoptr(GString) candidate = g_string_new(NULL);
    g_autoptr(GByteArray) taken = g_byte_array_new();
    g_autoptr(GByteArray) moot = g_byte_array_new();
    g_autoptr(GArray) accepted = g_array_new(false, false, sizeof(Replacement));
    g_autoptr(GArray) tried = g_array_new(false, false, sizeof(Replacement));
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(Replacement));
    g_autoptr(GPtrArray) failures = g_ptr_array_new();
    Sweep sweep = {reduction, pass,     flags, {0},    base,      taken,
                   moot,      accepted, tried, merged, candidate, failures};
    edits_init(&sweep.edits);
    propose(&sweep);
    bool improved = search_all(&sweep);
    /* Only now, so that of two proposals that look alike, one does not hold back the other. */
    for (guint i = 0; i < failures->len; i++)
        g_hash_table_add(reduction->doubts, failures->pdata[i]);
    edits_clear(&sweep.edits);
    return improved;
}
