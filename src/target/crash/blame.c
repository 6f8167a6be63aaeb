#include "target/crash/blame.h"

#include <string.h>

#include "base/asset.h"
#include "base/text.h"
#include "base/words.h"
#include "target/crash/frame.h"
#include "target/crash/landmark.h"
#include "target/crash/pattern.h"

enum {
    TITLE_MESSAGE_LIMIT = 100,
    HELPERS_LIMIT = 3,
    CALLERS_LIMIT = 2,
    SMALL_FUNCTION = 160, /* bytes of code */
};

typedef struct {
    LogPattern runtime_module, runtime_file, runtime_function;
    LogPattern helper_file, helper_function, allocator, dispatcher;
} FrameKinds;

static void *load_kinds(G_GNUC_UNUSED void *unused) {
    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_key_file_load_from_data(keys, asset_find("data/crash/frames.ini")->text, -1, 0, NULL);
    static FrameKinds kinds;
    kinds = (FrameKinds){{g_key_file_get_value(keys, "runtime", "module", NULL)},
                         {g_key_file_get_value(keys, "runtime", "file", NULL)},
                         {g_key_file_get_value(keys, "runtime", "function", NULL)},
                         {g_key_file_get_value(keys, "helper", "file", NULL)},
                         {g_key_file_get_value(keys, "helper", "function", NULL)},
                         {g_key_file_get_value(keys, "allocator", "function", NULL)},
                         {g_key_file_get_value(keys, "dispatcher", "function", NULL)}};
    return &kinds;
}

static FrameKinds *kinds(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_kinds, NULL);
}

static bool is_header(const char *file) {
    return pattern_is_in(&kinds()->helper_file, file);
}

static bool profile_lists(const Profile *profile, const char *key, const char *text) {
    g_autofree char *pattern = profile ? profile_value(profile, "crash", key) : NULL;
    return pattern && *pattern && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

typedef struct {
    char *title;  /* "in duk_push_lstring" */
    GString *key; /* the helpers as well, and nothing that a rebuild changes */
    const Profile *profile;
    GStrv callers; /* that the key has beyond the title */
    bool vague;
} Place;

static char *name_of(const Frame *frame) {
    return frame->function ? frame_short_name(frame->function) : frame_label(frame);
}

static bool is_generated(const Frame *frame) {
    return !frame->function && !frame->module;
}

static bool is_runtime(const Frame *frame) {
    g_autofree char *name = name_of(frame);
    return pattern_is_in(&kinds()->runtime_module, frame->module) ||
           pattern_is_in(&kinds()->runtime_file, frame->file) ||
           pattern_is_in(&kinds()->runtime_function, name);
}

/* Appends a frame's lasting name, and tells whether its caller must be named too. */
static bool add_frame(const Place *place, const Frame *frame, bool deliberate) {
    GString *key = place->key;
    g_autofree char *name = name_of(frame);
    /* A return address may lie just past the end of a function that never returns. */
    Landmark mark = {0};
    if (!frame->function && (landmark_find(frame->module, frame->offset - 1, &mark) ||
                             landmark_find(frame->module, frame->offset, &mark)))
        g_string_append_printf(key, " in function %u.%u+%u", mark.size, mark.ordinal, mark.offset);
    else
        g_string_append_printf(key, " in %s", name);
    if (!frame->function) return deliberate && mark.size < SMALL_FUNCTION;
    return is_header(frame->file) || pattern_is_in(&kinds()->helper_function, name) ||
           profile_lists(place->profile, "helpers", name);
}

/* Generated code has no names, and its registers and addresses differ from case to case. What is
 * left is the shape of the instruction: "mov 0x18(r),r". */
static void place_in_generated_code(Place *place, const char *instruction) {
    PATTERN(noise, "\\s*[#<].*|(?<=\\s)\\s+");
    PATTERN(registers, "%[a-z]\\w*|\\b[wx]\\d+\\b");
    PATTERN(constants, "(?:\\$-?0x\\w+|-?0x\\w{4,})");
    place->vague = !instruction;
    if (instruction) {
        g_autofree char *bare = pattern_replace(&noise, instruction, "");
        g_autofree char *unallocated = pattern_replace(&registers, bare, "r");
        g_autofree char *shape = pattern_replace(&constants, unallocated, "N");
        place->title = g_strdup_printf("in generated code, at %s", shape);
    } else {
        place->title = g_strdup("in generated code");
    }
    g_string_append_printf(place->key, " %s", place->title);
}

static guint past_allocators(const GArray *stack) {
    for (guint i = 0; i < stack->len; i++) {
        const Frame *frame = &g_array_index(stack, Frame, i);
        g_autofree char *name = name_of(frame);
        if (!is_runtime(frame) && !pattern_is_in(&kinds()->allocator, name)) return i;
    }
    return 0;
}

/* An assertion says what is wrong. A bad access does not, and any function can be handed a bad
 * pointer, so two that strike in one place are kept apart unless they came there the same way. */
static void add_callers(Place *place, const Frame *culprit, const Frame *end) {
    unsigned callers = 0;
    for (const Frame *frame = culprit; frame < end && frame->function; frame++) {
        g_autofree char *name = name_of(frame);
        if (pattern_is_in(&kinds()->dispatcher, name) || callers == CALLERS_LIMIT) return;
        if (frame == culprit || is_runtime(frame) ||
            g_strcmp0(frame->function, frame[-1].function) == 0)
            continue;
        words_add(&place->callers, name);
        callers += !add_frame(place, frame, false);
    }
}

static bool place_in_stack(Place *place, const CrashFacts *facts, const GArray *stack) {
    const Frame *culprit = NULL;
    guint first = g_str_equal(facts->what, "memory leak") ? past_allocators(stack) : 0;
    for (guint i = first, helpers = 0; i < stack->len; i++) {
        const Frame *frame = &g_array_index(stack, Frame, i);
        if (is_runtime(frame)) continue;
        if (is_generated(frame)) {
            /* After a jump to nowhere, the caller is the one to name. */
            if (i == 0 && !facts->instruction && stack->len > 1 && !is_generated(frame + 1))
                continue;
            if (culprit) break;
            place_in_generated_code(place, i == 0 ? facts->instruction : NULL);
            return true;
        }
        /* An assertion's own file says more than an address does. */
        if (!frame->function && facts->file && !is_header(facts->file)) break;
        culprit = frame;
        helpers += !frame->is_inlined;
        if (!add_frame(place, frame, facts->deliberate) || helpers > HELPERS_LIMIT) break;
    }
    if (!culprit) return false;
    if (!facts->deliberate) add_callers(place, culprit, &g_array_index(stack, Frame, stack->len));
    g_autofree char *name = name_of(culprit);
    place->title = g_strconcat("in ", name, NULL);
    return true;
}

static guint count_calls(const GArray *stack, const Frame *frame) {
    guint count = 0;
    for (guint i = 0; i < stack->len; i++) {
        const Frame *other = &g_array_index(stack, Frame, i);
        count += frame->function ? g_strcmp0(frame->function, other->function) == 0
                                 : frame->module && frame->offset == other->offset;
    }
    return count;
}

/* A stack runs out anywhere in a cycle, or in a leaf. So this names, of the functions that recur
 * about as often as any, the first in the alphabet. */
static bool place_in_recursion(Place *place, const GArray *stack) {
    guint most = 0;
    for (guint i = 0; i < stack->len; i++)
        most = MAX(most, count_calls(stack, &g_array_index(stack, Frame, i)));
    const Frame *first = NULL;
    for (guint i = 0; most > 2 && i < stack->len; i++) {
        const Frame *frame = &g_array_index(stack, Frame, i);
        if (count_calls(stack, frame) + 1 + most / 8 < most) continue;
        int order = first ? g_strcmp0(frame->function, first->function) : -1;
        if (order < 0 || (order == 0 && frame->offset < first->offset)) first = frame;
    }
    if (!first) return false;
    g_autofree char *name = name_of(first);
    place->title = g_strconcat("in ", name, NULL);
    add_frame(place, first, false);
    return true;
}

static bool place_in_message(Place *place, const CrashFacts *facts) {
    const char *name = facts->function ? facts->function : facts->file;
    place->vague = !facts->function || is_header(facts->file);
    if (!name) return false;
    place->title = g_strconcat("in ", name, NULL);
    g_string_append_printf(place->key, " %s", place->title);
    return true;
}

static char *make_title(const char *what, const char *place) {
    g_autofree char *printable = text_printable(what, -1);
    g_autofree char *brief = g_utf8_substring(
        printable, 0, MIN(g_utf8_strlen(printable, -1), (glong)TITLE_MESSAGE_LIMIT));
    g_autofree char *title = g_strconcat(brief, strlen(brief) < strlen(printable) ? "..." : "",
                                         place ? " " : NULL, place, NULL);
    return text_printable(title, -1);
}

void blame(Crash *crash, const GArray *stack) {
    const CrashFacts *facts = &crash->facts;
    g_autoptr(GString) key = g_string_new(facts->what);
    Place place = {.key = key, .profile = crash->profile};
    bool placed = g_str_equal(facts->what, "stack-overflow") && place_in_recursion(&place, stack);
    if (!placed && facts->function && !is_header(facts->file))
        placed = place_in_message(&place, facts);
    if (!placed && !place_in_stack(&place, facts, stack)) place_in_message(&place, facts);

    g_free(crash->title);
    g_free(crash->signature);
    crash->title = make_title(facts->what, place.title);
    crash->signature = text_printable(key->str, -1);
    crash->vague = place.vague;
    crash->is_late = profile_lists(crash->profile, "late", facts->what);
    g_strfreev(crash->callers);
    crash->callers = place.callers;
    g_free(crash->site);
    crash->site = place.title ? g_strdup(place.title + strlen("in ")) : NULL;
    g_free(place.title);
}

void blame_keep_stack(Crash *crash, const GArray *stack) {
    g_ptr_array_set_size(crash->frames, 0);
    for (guint i = 0; i < stack->len; i++)
        g_ptr_array_add(crash->frames, frame_label(&g_array_index(stack, Frame, i)));
}
