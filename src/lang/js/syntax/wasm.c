/* A WebAssembly module written as an array of bytes. Its parts state their sizes, so the loss of
 * any one byte ruins it. It loses whole sections instead, exports, and the bodies of its functions,
 * and then its last function. */
#include "lang/js/syntax/passes.h"
#include "lang/js/syntax/token.h"

enum { HEADER_BYTES = 8, FUNCTION_SECTION = 3, EXPORT_SECTION = 7, CODE_SECTION = 10 };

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

static void write_number(const Rewrite *r, const Byte *bytes, size_t start, size_t end,
                         size_t number) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (; number >= 0x80; number >>= 7)
        g_string_append_printf(text, ",%zu", (number & 0x7f) | 0x80);
    g_string_append_printf(text, ",%zu", number);
    replace(r, bytes, start, end, text->str);
}

static void shorten(const Rewrite *r, const Byte *bytes, Sized part, size_t saved) {
    write_number(r, bytes, part.start, part.contents, part.end - part.contents - saved);
}

/* A section that starts with a count of its entries. Unless that takes one byte, none is offered.
 */
static size_t count_entries(const Byte *bytes, Sized section) {
    bool is_short = section.contents < section.end && bytes[section.contents].value < 0x80;
    return is_short ? bytes[section.contents].value : 0;
}

static void delete_entry(const Rewrite *r, const Byte *bytes, Sized section, size_t start,
                         size_t end) {
    shorten(r, bytes, section, end - start);
    write_number(r, bytes, section.contents, section.contents + 1,
                 count_entries(bytes, section) - 1);
    replace(r, bytes, start, end, "");
}

/* Each is a name, a kind and an index. */
static void delete_exports(const Rewrite *r, const Byte *bytes, Sized section) {
    if (!count_entries(bytes, section)) return;
    size_t at = section.contents + 1, index;
    for (Sized name; read_sized(bytes, at, section.end, &name);) {
        at = name.end + 1;
        if (!read_number(bytes, &at, section.end, &index)) return;
        js_begin(r);
        delete_entry(r, bytes, section, name.start, at);
    }
}

/* Any other would renumber those after it. */
static void delete_last_function(const Rewrite *r, const Byte *bytes, Sized functions, Sized code) {
    if (!count_entries(bytes, functions) || !count_entries(bytes, code)) return;
    Sized body = {code.end, code.end, code.contents + 1};
    while (read_sized(bytes, body.end, code.end, &body)) continue;
    if (body.start == code.end || functions.end - functions.contents < 2) return;
    js_begin(r);
    delete_entry(r, bytes, functions, functions.end - 1, functions.end);
    delete_entry(r, bytes, code, body.start, body.end);
}

static void empty_bodies(const Rewrite *r, const Byte *bytes, Sized section) {
    size_t at = section.contents, count;
    if (!read_number(bytes, &at, section.end, &count)) return;
    for (Sized body; read_sized(bytes, at, section.end, &body); at = body.end) {
        if (body.end - body.start <= EMPTY_BODY_BYTES) continue;
        js_begin(r);
        shorten(r, bytes, section, body.end - body.start - EMPTY_BODY_BYTES);
        replace(r, bytes, body.start, body.end, EMPTY_BODY);
    }
}

/* Sections need those before them, so one goes either alone or with all that follow. */
static void reduce_module(const Rewrite *r, const Byte *bytes, size_t count) {
    Sized functions = {0};
    for (size_t id = HEADER_BYTES; id < count;) {
        js_begin(r);
        replace(r, bytes, id, count, "");
        Sized section;
        if (!read_sized(bytes, id + 1, count, &section)) return;
        js_begin(r);
        replace(r, bytes, id, section.end, "");
        switch (bytes[id].value) {
        case FUNCTION_SECTION: functions = section; break;
        case EXPORT_SECTION: delete_exports(r, bytes, section); break;
        case CODE_SECTION:
            delete_last_function(r, bytes, functions, section);
            empty_bodies(r, bytes, section);
            break;
        default: break;
        }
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
