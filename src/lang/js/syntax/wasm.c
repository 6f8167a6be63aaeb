/* A WebAssembly module written as an array of bytes. Its parts state their sizes, so the loss of
 * any one byte ruins it. It loses whole sections instead, and the bodies of its functions. */
#include "lang/js/syntax/passes.h"
#include "lang/js/syntax/token.h"

enum { HEADER_BYTES = 8, CODE_SECTION = 10 };

/* No locals, `unreachable` and `end`, which suits every signature. The size comes first. */
#define EMPTY_BODY ",3,0,0,11"
enum { EMPTY_BODY_BYTES = 4 };

typedef struct {
    uint8_t value;
    uint32_t end; /* in the source */
} Byte;

/* Contents, after a LEB128 number that gives their size. These are indexes of bytes. */
typedef struct {
    size_t start, contents, end;
} Sized;

/* As far as the elements are plain numbers. */
static GArray *read_bytes(const JsTree *tree, const JsNode *module) {
    const char *source = js_source(tree, module);
    g_autoptr(GArray) tokens = js_tokens(source, js_length(module));
    GArray *bytes = g_array_new(false, false, sizeof(Byte));
    for (guint i = 1; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->kind == TOKEN_COMMENT || js_token_is(source, token, ",")) continue;
        if (token->kind != TOKEN_NUMBER) break;
        Byte byte = {g_ascii_strtoull(source + token->start, NULL, 0), module->start + token->end};
        g_array_append_val(bytes, byte);
    }
    return bytes;
}

/* False if the number runs past `limit`. */
static bool read_number(const Byte *bytes, size_t *at, size_t limit, size_t *number) {
    *number = 0;
    for (unsigned shift = 0; *at < limit && shift < 32; shift += 7) {
        uint8_t byte = bytes[(*at)++].value;
        *number |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

static bool read_sized(const Byte *bytes, size_t start, size_t limit, Sized *part) {
    size_t contents = start, size;
    if (!read_number(bytes, &contents, limit, &size) || size > limit - contents) return false;
    *part = (Sized){start, contents, contents + size};
    return true;
}

/* Each byte goes with the comma before it. */
static void replace(const Rewrite *r, const Byte *bytes, size_t start, size_t end,
                    const char *text) {
    js_splice(r, bytes[start - 1].end, bytes[end - 1].end, text);
}

static void resize(const Rewrite *r, const Byte *bytes, Sized part, size_t size) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (; size >= 0x80; size >>= 7) g_string_append_printf(text, ",%zu", (size & 0x7f) | 0x80);
    g_string_append_printf(text, ",%zu", size);
    replace(r, bytes, part.start, part.contents, text->str);
}

static void empty_bodies(const Rewrite *r, const Byte *bytes, Sized section) {
    size_t at = section.contents, count;
    if (!read_number(bytes, &at, section.end, &count)) return;
    for (Sized body; read_sized(bytes, at, section.end, &body); at = body.end) {
        if (body.end - body.start <= EMPTY_BODY_BYTES) continue;
        size_t saved = body.end - body.start - EMPTY_BODY_BYTES;
        js_begin(r);
        resize(r, bytes, section, section.end - section.contents - saved);
        replace(r, bytes, body.start, body.end, EMPTY_BODY);
    }
}

/* Sections need those before them, so one goes either alone or with all that follow. */
static void reduce_module(const Rewrite *r, const Byte *bytes, size_t count) {
    for (size_t id = HEADER_BYTES; id < count;) {
        js_begin(r);
        replace(r, bytes, id, count, "");
        Sized section;
        if (!read_sized(bytes, id + 1, count, &section)) return;
        js_begin(r);
        replace(r, bytes, id, section.end, "");
        if (bytes[id].value == CODE_SECTION) empty_bodies(r, bytes, section);
        id = section.end;
    }
}

void js_reduce_wasm(const Rewrite *r) {
    JS_EACH_NODE (node, r->tree->nodes) {
        if (!node->is_wasm) continue;
        g_autoptr(GArray) bytes = read_bytes(r->tree, node);
        reduce_module(r, (const Byte *)bytes->data, bytes->len);
    }
}
