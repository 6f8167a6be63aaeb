#include "lang/js/syntax/patch.h"

typedef struct {
    size_t start, end;
    const char *text;
    int order; /* at one place, inner nodes close first and outer nodes open first */
} PatchChange;

Patch *patch_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(PatchChange));
}

void patch_replace(Patch *patch, size_t start, size_t end, const char *text) {
    g_array_append_vals(patch, &(PatchChange){start, end, text, (int)patch->len}, 1);
}

void patch_wrap(Patch *patch, const JsNode *node, const char *before, const char *after) {
    patch_replace(patch, node->start, node->start, before);
    g_array_append_vals(patch, &(PatchChange){node->end, node->end, after, -(int)patch->len}, 1);
}

static size_t after_directives(const JsNode *block) {
    size_t place = block->start + 1;
    JS_EACH_CHILD (child, block) {
        if (!js_is_directive(child)) break;
        place = child->end;
    }
    return place;
}

void patch_on_entry(Patch *patch, const JsNode *body, const char *expression) {
    bool is_block = body->kind == NODE_BLOCK;
    size_t place = is_block ? after_directives(body) : body->start;
    patch_replace(patch, place, place, is_block ? ";" : "(");
    patch_replace(patch, place, place, expression);
    if (is_block)
        patch_replace(patch, place, place, ";");
    else
        patch_wrap(patch, body, ", ", ")");
}

static int by_place(const void *a, const void *b) {
    const PatchChange *one = a, *other = b;
    if (one->start != other->start) return one->start < other->start ? -1 : 1;
    return one->order - other->order;
}

GString *patch_apply(Patch *patch, const GString *source) {
    GString *result = g_string_sized_new(source->len);
    size_t done = 0;
    g_array_sort(patch, by_place);
    for (guint i = 0; i < patch->len; i++) {
        const PatchChange *change = &g_array_index(patch, PatchChange, i);
        if (change->start < done) continue; /* within what was replaced */
        g_string_append_len(result, source->str + done, (gssize)(change->start - done));
        g_string_append(result, change->text);
        done = change->end;
    }
    return g_string_append_len(result, source->str + done, (gssize)(source->len - done));
}
