/* Without an old end, the search first strides back along first parents until the sight changes.
 * Builds and sights are both remembered, so running it again is all that resuming takes. */
#include "history/bisect.h"

#include "base/file.h"
#include "history/script.h"
#include "target/scratch.h"

enum {
    LINEAGE_LIMIT = 1 << 20,
    UNTESTABLE_LIMIT = 12, /* while striding: old history tends not to build at all */
    SUSPECTS_LIMIT = 20,
};

typedef struct {
    guint first, growth;
} Stride;

/* Any commit before a bug will do, and a stride eight times too long costs only three builds. But
 * one that is too long steps right over a bug that has been fixed. */
static const Stride TO_BEFORE_A_BUG = {256, 8}, INTO_A_BUG = {1, 2};

typedef struct {
    const Bisection *bisection;
    const Source *source;
    Sight at_new;
    GHashTable *skipped; /* ids */
    GHashTable *tried;   /* Sight by id */
    json_t *progress;    /* the finding's "bisection" mark: whether it shows, by question */
    char *copy;          /* the scratch repository */
} RevisionSearch;

static bool look(const Bisection *bisection, const Revision *revision, Sight *sight,
                 GError **error) {
    g_autoptr(Build) build = build_get(bisection->builder, revision, bisection->variant, error);
    if (!build) return false;
    g_autofree char *reason = g_strdup(build->failure);
    *sight = SIGHT_UNKNOWN;
    if (build->program &&
        !retest_run(bisection->retest, build->program, build->target, sight, &reason, error))
        return false;
    bisection->builder->note("%.12s %s%s%s\n", revision->id,
                             build->program ? sight_name(*sight) : "does not build",
                             reason ? ": " : "", reason ? reason : "");
    return true;
}

bool bisect_sight(const Bisection *bisection, const char *revision, Sight *sight, GError **error) {
    g_autoptr(Revision) found = source_revision(bisection->builder->source, revision, error);
    return found && look(bisection, found, sight, error);
}

char *bisect_newest(const Bisection *bisection, Sight *sight, GError **error) {
    g_auto(GStrv) ids = source_recent(bisection->builder->source, NULL, error);
    if (!ids) return NULL;
    for (char **id = ids; *id; id++) {
        if (!bisect_sight(bisection, *id, sight, error)) return NULL;
        if (*sight != SIGHT_UNKNOWN) return g_strdup(*id);
    }
    error_set(error, "no recent revision can be tested; check the recipe, or name one with --bad");
    return NULL;
}

static bool save_mark(const Bisection *bisection, const char *name, const json_t *value,
                      GError **error) {
    return !bisection->store ||
           store_mark(bisection->store, bisection->retest->finding->id, name, value, error);
}

/* The same test on the same build is the same question. */
static char *question_about(const Bisection *bisection, const char *id, GError **error) {
    g_autofree char *build = build_name(bisection->builder, id, bisection->variant, error);
    g_autofree char *test = retest_identity(bisection->retest);
    return build ? g_strdup_printf("%s %s", build, test) : NULL;
}

static bool ask(RevisionSearch *search, const char *id, Sight *sight, GError **error) {
    g_autofree char *question = question_about(search->bisection, id, error);
    if (!question) return false;
    const json_t *known = json_object_get(search->progress, question);
    if (known) {
        *sight = json_is_true(known) ? SIGHT_SHOWN : SIGHT_ABSENT;
        search->bisection->builder->note("%.12s %s (as before)\n", id, sight_name(*sight));
        return true;
    }
    if (!bisect_sight(search->bisection, id, sight, error)) return false;
    if (*sight == SIGHT_UNKNOWN) return true;
    json_object_set_new(search->progress, question, json_boolean(*sight == SIGHT_SHOWN));
    return save_mark(search->bisection, "bisection", search->progress, error);
}

static bool try_revision(RevisionSearch *search, const char *id, Sight *sight, GError **error) {
    gpointer earlier = NULL;
    bool was_tried = g_hash_table_lookup_extended(search->tried, id, NULL, &earlier);
    *sight = GPOINTER_TO_INT(earlier);
    if (was_tried) return true;
    if (!ask(search, id, sight, error)) return false;
    g_hash_table_insert(search->tried, g_strdup(id), GINT_TO_POINTER(*sight));
    return true;
}

static Sight opposite(Sight sight) {
    return sight == SIGHT_SHOWN ? SIGHT_ABSENT : SIGHT_SHOWN;
}

static bool expect(RevisionSearch *search, const char *id, Sight expected, GError **error) {
    Sight sight;
    if (!try_revision(search, id, &sight, error)) return false;
    return sight == expected ||
           error_set(error, "%.12s should be a revision that %s, but %s; choose another with %s",
                     id, sight_name(expected),
                     sight == SIGHT_UNKNOWN ? "cannot be tested" : "is not",
                     expected == SIGHT_SHOWN ? "--bad" : "--good");
}

static bool skip_range(RevisionSearch *search, const char *range, GError **error) {
    const Source *source = search->source;
    g_auto(GStrv) ids = source_ids(source->vcs->range, source->folder, range, NULL, error);
    if (!ids) g_prefix_error(error, "cannot skip '%s': ", range);
    for (char **id = ids; id && *id; id++) g_hash_table_add(search->skipped, g_strdup(*id));
    return ids;
}

static bool read_ranges(RevisionSearch *search, GError **error) {
    /* A recipe may list ranges that this copy of the repository lacks. */
    g_auto(GStrv) broken = recipe_list(search->bisection->builder->recipe, "broken");
    for (char **range = broken; *range; range++) skip_range(search, *range, NULL);
    for (char *const *range = search->bisection->skipped; range && *range; range++)
        if (!skip_range(search, *range, error)) return false;
    return true;
}

/* Places in the lineage, from the new end back. */
typedef struct {
    GPtrArray *ids;  /* without those that are skipped */
    guint alike;     /* the furthest that is like the new end */
    GArray *unknown; /* guint, ascending: those that could not be tested */
    Stride stride;
} Trail;

/* Halfway to the nearest untestable commit, past it once there is no room, and with none ahead a
 * longer stride; 0 when there is nowhere left to go. */
static guint next_place(const Trail *trail) {
    guint from = trail->alike;
    for (guint i = 0; i < trail->unknown->len; i++) {
        guint to = g_array_index(trail->unknown, guint, i);
        if (to > from + 1) return from + (to - from) / 2;
        from = MAX(from, to);
    }
    guint further = MAX(trail->stride.first, from * trail->stride.growth);
    return from < trail->ids->len - 1 ? MIN(further, trail->ids->len - 1) : 0;
}

static int compare_places(const void *left, const void *right) {
    return (int)(*(const guint *)left - *(const guint *)right);
}

static bool follow_trail(RevisionSearch *search, Trail *trail, const char *hint, char **old,
                         GError **error) {
    guint place = 0;
    if (hint) g_ptr_array_find_with_equal_func(trail->ids, hint, g_str_equal, &place);
    if (!place) place = next_place(trail);
    for (; place && !*old && trail->unknown->len < UNTESTABLE_LIMIT; place = next_place(trail)) {
        Sight sight;
        if (!try_revision(search, trail->ids->pdata[place], &sight, error)) return false;
        if (sight == search->at_new)
            trail->alike = place;
        else if (sight == SIGHT_UNKNOWN)
            g_array_sort(g_array_append_val(trail->unknown, place), compare_places);
        else
            *old = g_strdup(trail->ids->pdata[place]);
    }
    return true;
}

/* Moves `new` back to the oldest revision seen to be like it. `old` stays NULL if none differs. */
static bool stride_back(RevisionSearch *search, const char *hint, char **old, char **new,
                        GError **error) {
    g_auto(GStrv) lineage = source_lineage(search->source, *new, LINEAGE_LIMIT, error);
    if (!lineage) return false;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (char **id = lineage; *id; id++)
        if (id == lineage || !g_hash_table_contains(search->skipped, *id))
            g_ptr_array_add(ids, *id);
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(guint));
    Trail trail = {ids, 0, unknown, search->at_new == SIGHT_SHOWN ? TO_BEFORE_A_BUG : INTO_A_BUG};
    if (!follow_trail(search, &trail, hint, old, error)) return false;
    g_free(*new);
    *new = g_strdup(ids->pdata[trail.alike]);
    return true;
}

static bool mark_skipped(const RevisionSearch *search, GError **error) {
    g_auto(GStrv) ids = source_ids(search->source->vcs->suspects, search->copy, NULL, NULL, error);
    if (!ids) return false;
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 1; ids[0] && ids[i]; i++)
        if (g_hash_table_contains(search->skipped, ids[i]))
            g_string_append_printf(lines, "%s\n", ids[i]);
    g_autofree char *list = g_build_filename(search->copy, "skipped", NULL);
    return !lines->len || (file_write(list, lines->str, lines->len, error) &&
                           script_run(search->source->vcs->skip, search->copy, list, NULL, error));
}

static bool start(RevisionSearch *search, const char *old, const char *new, GError **error) {
    const Vcs *vcs = search->source->vcs;
    search->copy = scratch_folder(error);
    return search->copy &&
           script_run(vcs->share, search->source->folder, search->copy, NULL, error) &&
           script_run(vcs->start, search->copy, old, new, error) && mark_skipped(search, error);
}

static bool narrow(RevisionSearch *search, const char *old, const char *new, GError **error) {
    const Vcs *vcs = search->source->vcs;
    g_autoptr(GHashTable) marked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(marked, g_strdup(old));
    g_hash_table_add(marked, g_strdup(new));
    for (;;) {
        g_autofree char *id = script_output(vcs->next, search->copy, NULL, NULL, error);
        if (!id) return false;
        if (g_hash_table_contains(search->skipped, id) || !g_hash_table_add(marked, g_strdup(id)))
            return true;
        Sight sight;
        if (!try_revision(search, id, &sight, error)) return false;
        const char *verb = sight == SIGHT_UNKNOWN    ? "skip"
                           : sight == search->at_new ? "bad"
                                                     : "good";
        if (!script_run(vcs->mark, search->copy, verb, id, error)) return false;
    }
}

static json_t *describe(const RevisionSearch *search, const char *id, GError **error) {
    g_autoptr(Revision) revision = source_revision(search->source, id, error);
    return revision ? revision_to_json(revision) : NULL;
}

static json_t *conclude(const RevisionSearch *search, GError **error) {
    g_auto(GStrv) ids = source_ids(search->source->vcs->suspects, search->copy, NULL, NULL, error);
    g_autoptr(json_t) answer = ids ? describe(search, ids[0], error) : NULL;
    if (!answer) return NULL;
    guint count = g_strv_length(ids);
    json_object_set_new(answer, "exact", json_boolean(count == 1));
    if (count == 1) return g_steal_pointer(&answer);

    json_t *suspects = json_array();
    json_object_set_new(answer, "suspects", suspects);
    json_object_set_new(answer, "suspect_count", json_integer(count));
    for (guint i = 0; i < MIN(count, SUSPECTS_LIMIT); i++)
        if (json_array_append_new(suspects, describe(search, ids[i], error)) < 0) return NULL;
    return g_steal_pointer(&answer);
}

static json_t *find_change(RevisionSearch *search, const Change *change, GError **error) {
    g_autofree char *old = g_strdup(change->old), *new = g_strdup(change->new);
    if (old && !source_is_ancestor(search->source, old, new)) {
        error_set(error, "%.12s is not an ancestor of %.12s; check --good and --bad", old, new);
        return NULL;
    }
    if (!read_ranges(search, error)) return NULL;
    if (!change->is_new_tested && !expect(search, new, search->at_new, error)) return NULL;
    if (old ? !expect(search, old, opposite(search->at_new), error)
            : !stride_back(search, change->hint, &old, &new, error))
        return NULL;
    if (!old) {
        json_t *answer = describe(search, new, error);
        json_object_set_new(answer, "exact", json_false());
        return answer;
    }
    bool done = start(search, old, new, error) && narrow(search, old, new, error);
    return done ? conclude(search, error) : NULL;
}

/* That a finding is absent as far back as can be seen does not say that anything fixed it. */
static bool save_answer(const Bisection *bisection, const Change *change, const json_t *answer,
                        GError **error) {
    return save_mark(bisection, "bisection", NULL, error) &&
           ((change->fixed && !bisect_is_bounded(answer)) ||
            save_mark(bisection, change->fixed ? "fixed" : "introduced", answer, error));
}

bool bisect_is_bounded(const json_t *answer) {
    return json_is_true(json_object_get(answer, "exact")) || json_object_get(answer, "suspects");
}

json_t *bisect_run(const Bisection *bisection, const Change *change, GError **error) {
    const Finding *finding = bisection->retest->finding;
    const json_t *earlier = finding ? json_object_get(finding->marks, "bisection") : NULL;
    RevisionSearch search = {
        .bisection = bisection,
        .source = bisection->builder->source,
        .at_new = change->fixed ? SIGHT_ABSENT : SIGHT_SHOWN,
        .skipped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .progress = json_is_object(earlier) ? json_deep_copy(earlier) : json_object(),
    };
    g_autoptr(json_t) answer = find_change(&search, change, error);
    if (search.copy) file_remove_tree(search.copy);
    g_free(search.copy);
    g_hash_table_unref(search.skipped);
    g_hash_table_unref(search.tried);
    json_decref(search.progress);
    return answer && save_answer(bisection, change, answer, error) ? g_steal_pointer(&answer)
                                                                   : NULL;
}
