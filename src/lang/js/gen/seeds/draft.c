#include "lang/js/gen/seeds/draft.h"

typedef struct DraftChange {
    GString *before, *instead, *after;
    size_t cut; /* the bytes at the node's start that `instead` stands for */
} DraftChange;

Draft *draft_new(const Seed *seed) {
    g_autoptr(GString) text = seed_text(seed);
    JsTree *tree = js_tree_parse(text->str, text->len);
    Draft draft = {seed, tree, js_scopes_new(tree), g_new0(DraftChange *, tree->count)};
    return g_memdup2(&draft, sizeof draft);
}

void draft_free(Draft *draft) {
    for (size_t i = 0; i < draft->tree->count; i++) {
        g_autofree DraftChange *change = draft->changes[i];
        if (!change) continue;
        g_string_free(change->before, true);
        g_string_free(change->instead, true);
        g_string_free(change->after, true);
    }
    g_free(draft->changes);
    js_scopes_free(draft->scopes);
    js_tree_free(draft->tree);
    g_free(draft);
}

static DraftChange **change_of(const Draft *draft, const JsNode *node) {
    return &draft->changes[node - draft->tree->nodes];
}

static DraftChange *change_at(Draft *draft, const JsNode *node) {
    DraftChange **change = change_of(draft, node);
    if (!*change) {
        *change = g_new(DraftChange, 1);
        **change = (DraftChange){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    }
    return *change;
}

void draft_wrap(Draft *draft, const JsNode *node, const char *before, const char *after) {
    DraftChange *change = change_at(draft, node);
    g_string_prepend(change->before, before);
    g_string_append(change->after, after);
}

void draft_replace(Draft *draft, const JsNode *node, size_t size, const char *text) {
    DraftChange *change = change_at(draft, node);
    if (size < change->cut) return;
    change->cut = size;
    g_string_assign(change->instead, text);
}

bool draft_is_deleted(const Draft *draft, const JsNode *node) {
    const DraftChange *change = *change_of(draft, node);
    return change && !change->before->len && g_str_equal(change->instead->str, ";");
}

typedef struct {
    const Draft *draft;
    GString *out;
    size_t done;     /* bytes of the source */
    GPtrArray *open; /* JsNode: the changed ones that have begun and not ended */
} DraftWriter;

static void copy_up_to(DraftWriter *writer, size_t end) {
    const char *source = writer->draft->tree->text->str;
    g_string_append_len(writer->out, source + writer->done, end - writer->done);
    writer->done = end;
}

static void close_changes_before(DraftWriter *writer, const JsNode *next) {
    while (writer->open->len) {
        const JsNode *node = writer->open->pdata[writer->open->len - 1];
        if (js_contains(node, next)) return;
        copy_up_to(writer, node->end);
        g_string_append(writer->out, (*change_of(writer->draft, node))->after->str);
        g_ptr_array_set_size(writer->open, writer->open->len - 1);
    }
}

void draft_write(const Draft *draft, const JsNode *node, GString *out) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    DraftWriter writer = {draft, out, node->start, open};
    JS_EACH_NODE (inner, node) {
        const DraftChange *change = *change_of(draft, inner);
        if (!change || inner->start < writer.done) continue;
        close_changes_before(&writer, inner);
        copy_up_to(&writer, inner->start);
        g_string_append(out, change->before->str);
        g_string_append(out, change->instead->str);
        writer.done += change->cut;
        g_ptr_array_add(open, (JsNode *)inner);
    }
    close_changes_before(&writer, node + node->size);
    copy_up_to(&writer, node->end);
}

/* The node's own changes go into the string. */
static void quote(Draft *draft, const JsNode *node) {
    g_autoptr(GString) text = g_string_new(NULL);
    draft_write(draft, node, text);
    js_quote(&(Generator){.out = text}, 0);
    draft_replace(draft, node, js_length(node), text->str);
    g_string_truncate(change_at(draft, node)->before, 0);
    g_string_truncate(change_at(draft, node)->after, 0);
}

void draft_apply(Draft *draft, const JsNode *node, const char *text) {
    const char *quoted = strstr(text, SEED_TEXT), *mark = quoted ? quoted : strstr(text, SEED_CODE);
    if (!mark) {
        draft_replace(draft, node, js_length(node), text);
        return;
    }
    if (quoted) quote(draft, node);
    g_autofree char *before = g_strndup(text, mark - text);
    draft_wrap(draft, node, before, mark + strlen(quoted ? SEED_TEXT : SEED_CODE));
}

char *draft_generate(Generator *g, const char *template) {
    /* The generator runs out of room as the case grows, and the tests' text should not count. */
    GString *whole = g->out;
    g->out = g_string_new(NULL);
    js_write(g, template);
    char *text = g_string_free(g->out, false);
    g->out = whole;
    return text;
}
