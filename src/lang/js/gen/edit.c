/* Edits change one thing in a statement that has been written, and keep the rest: an operand of a
 * built-in, the number of its arguments, or how the statement is run. They work on its text, so
 * they reach what no rule has a hole for. What they write is in edits.rules. */
#include <string.h>

#include "lang/js/gen/calls.h"
#include "lang/js/gen/core.h"
#include "lang/js/gen/expand.h"

enum {
    EDITS_MAX = 12,
    EDITABLE_MAX = 4000, /* bytes */
    MOVABLE_MAX = 800,

    /* What code cannot take along into a function. */
    ROOTED = NEED_BREAK | NEED_CONTINUE | NEED_YIELD | NEED_AWAIT | NEED_SUPER | NEED_MODULE,

    /* An operand may lie in any function within the statement. */
    UNCERTAIN = ROOTED | NEED_RETURN | NEED_ARGUMENTS | NEED_THIS | NEED_PRIVATE | NEED_SLOPPY |
                NEED_ONCE | NEED_FAULTS | NEED_ODD,

    HAS_ARGUMENT = 1 << 0,
    HAS_RECEIVER = 1 << 1,
};

typedef struct Edit {
    Generator *g;
    const char *text; /* the statement, before this edit */
    bool is_movable;
    const Call *call;
    Extent operand; /* the one that is being replaced */
} Edit;

/* Code that refills the fuel is costly, and meant to run once. */
static bool is_movable(const Generator *g, const char *text) {
    return !(g->scope.allowed & ROOTED) && strlen(text) < MOVABLE_MAX && !strstr(text, "fuel = ");
}

/* Writes the statement with a template in the place of `extent`. */
static void rewrite(Edit *edit, Extent extent, const char *template) {
    Generator *g = edit->g;
    const Edit *outer = g->edit;
    g->edit = edit;
    g_string_append_len(g->out, edit->text, extent.start);
    js_write(g, template);
    js_emit(g, edit->text + extent.end);
    g->edit = outer;
}

static void rewrite_call(Edit *edit, Extent extent, const char *template) {
    Scope outer = edit->g->scope;
    edit->g->scope.allowed = (outer.allowed & ~(uint64_t)UNCERTAIN) | NEED_GUARDED;
    edit->g->scope.depth = 1;
    rewrite(edit, extent, template);
    js_leave(edit->g, outer);
}

/* An operand that is a literal often keeps its kind. */
static const char *replacement_of(const Edit *edit) {
    const char *first = edit->text + edit->operand.start;
    first += strspn(first, "(-");
    if (*first == '"') return "@for_string";
    if (*first == '[') return "@for_array";
    return g_ascii_isdigit(*first) ? "@for_number" : "@other_operand";
}

static void replace_argument(Edit *edit) {
    const Call *call = edit->call;
    edit->operand = call->arguments[choice_below(edit->g->choices, call->argument_count)];
    if (g_str_has_prefix(edit->text + edit->operand.start, "..."))
        edit->operand.start += strlen("...");
    rewrite_call(edit, edit->operand, replacement_of(edit));
}

static void add_arguments(Edit *edit) {
    const Call *call = edit->call;
    unsigned count = call->argument_count;
    uint32_t end = count ? call->arguments[count - 1].end : call->close;
    rewrite_call(edit, (Extent){end, end}, count ? ", @more_operands" : "@more_operands");
}

static void drop_argument(Edit *edit) {
    const Call *call = edit->call;
    const Extent *last = &call->arguments[call->argument_count - 1];
    rewrite(edit, (Extent){last > call->arguments ? last[-1].end : last->start, call->close}, "");
}

/* The old receiver still supplies the method. */
static void replace_receiver(Edit *edit) {
    const Call *call = edit->call;
    uint32_t first = call->argument_count ? call->arguments[0].start : call->close;
    edit->operand = call->receiver;
    g_autofree char *template =
        g_strconcat(".call(", replacement_of(edit), call->argument_count ? ", " : "", NULL);
    rewrite_call(edit, (Extent){call->name.end, first}, template);
}

static const struct {
    Option option;
    void (*apply)(Edit *);
} edits[] = {
    {{"add arguments", 12}, add_arguments},
    {{"replace an argument", 44, HAS_ARGUMENT}, replace_argument},
    {{"drop an argument", 1, HAS_ARGUMENT}, drop_argument},
    {{"replace the receiver", 16, HAS_RECEIVER}, replace_receiver},
};
static Menu edit_menu = MENU("edit", edits);

/* A call is known by its name and how many of that name end after it, which outlasts trimming. */
static uint32_t call_id(const char *text, const Call *call, const Call *end) {
    const char *name = text + call->name.start;
    uint32_t id = 0, size = call->name.end - call->name.start;
    for (uint32_t i = 0; i < size; i++) id = id * 31 + (uint8_t)name[i];
    while (++call < end) id += !strncmp(text + call->name.start, name, size);
    return id;
}

/* Mostly the call that was edited last, since that edit is what the case was kept for. Otherwise
 * often the outermost, since the others only make its operands. */
static const Call *pick_call(Generator *g, const char *text, const Call *calls, size_t count,
                             uint32_t last_close) {
    uint32_t ids[CALLS_MAX];
    if (choice_whim(g->choices, 2)) choice_suggest(g->choices, count - 1);
    for (size_t i = 0; i < count; i++) {
        ids[i] = call_id(text, &calls[i], calls + count);
        if (strlen(text + calls[i].close) == last_close && choice_whim(g->choices, 4))
            choice_suggest(g->choices, i);
    }
    return &calls[choice_id(g->choices, ids, count)];
}

/* Returns how far from the statement's end the edited call closes, which no edit of it changes. */
static uint32_t edit_call(Generator *g, size_t start, const Call *calls, size_t count,
                          uint32_t last_close) {
    g_autofree char *text = g_strdup(g->out->str + start);
    const Call *call = pick_call(g, text, calls, count, last_close);
    uint64_t allowed =
        (call->argument_count ? HAS_ARGUMENT : 0) | (call->receiver.end ? HAS_RECEIVER : 0);
    g_string_truncate(g->out, start);
    edits[choice_pick(g->choices, &edit_menu, allowed)].apply(
        &(Edit){g, text, is_movable(g, text), call});
    return strlen(text + call->close);
}

static size_t find_calls(const Generator *g, size_t start, Call *calls) {
    return g->out->len - start < EDITABLE_MAX ? js_find_calls(g->fit, g->out->str + start, calls)
                                              : 0;
}

static bool edit_calls(Generator *g, size_t start) {
    Call calls[CALLS_MAX];
    size_t count = find_calls(g, start, calls);
    if (!count) return false;
    choice_open(g->choices, NODE_EDITS);
    unsigned done = 0;
    for (uint32_t close = 0;
         count && choice_open_next(g->choices, NODE_CHANGE, done, (Length){0, EDITS_MAX}); done++) {
        close = edit_call(g, start, calls, count, close);
        choice_close(g->choices);
        count = find_calls(g, start, calls);
    }
    choice_close(g->choices);
    return done;
}

static void repeat(Generator *g, size_t start) {
    if (!js_allows(g, NEED_ONCE) || !is_movable(g, g->out->str + start)) return;
    choice_open(g->choices, NODE_WRAPS);
    if (choice_open_next(g->choices, NODE_CHANGE, 0, (Length){0, 1})) {
        g_autofree char *text = g_strdup(g->out->str + start);
        uint32_t end = strlen(text);
        g_string_truncate(g->out, start);
        rewrite(&(Edit){g, text, true}, (Extent){end, end}, "\n@repetition");
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

/* An edited call is likely to throw. What the statement declares must stay in sight. */
static void guard(Generator *g, size_t start) {
    const char *text = g->out->str + start;
    if (g_str_has_prefix(text, "let ") || g_str_has_prefix(text, "const "))
        g_string_insert(g_string_erase(g->out, start, strcspn(text, " ")), start, "var");
    js_catch(g, start);
}

void js_edit(Generator *g, size_t start, unsigned declared) {
    if (g->aim != JS_AIM_CRASHES || choice_is_fresh(g->choices)) return;
    const Variable *hidden = g->scope.hidden;
    if (g->scope.end > declared) g->scope.hidden = &g->variables[g->scope.end - 1];
    bool is_edited = edit_calls(g, start);
    g->scope.hidden = hidden;
    if (is_edited) guard(g, start);
    repeat(g, start);
}

void js_edited_statement(Generator *g) {
    if (g->edit && g->edit->is_movable) js_emit(g, g->edit->text);
    g->touches++;
}

void js_edited_operand(Generator *g) {
    Extent operand = g->edit ? g->edit->operand : (Extent){0};
    if (operand.end)
        js_emitf(g, "(%.*s)", (int)(operand.end - operand.start), g->edit->text + operand.start);
    else
        js_emit(g, "0");
}
