/* Writes a finding as a few lines of Python. Globals resolve to stand-ins here too, so the program
 * is as safe to run as quarrel is. */
#include "base/asset.h"
#include "lang/pickle/listing.h"
#include "lang/pickle/settings.h"

enum { INLINE_MAX = 8000 };

static bool any_has(const Readings *readings, Field field, const char *part) {
    for (size_t i = 0; i < readings->count; i++)
        if (slice_has(readings->all[i].fields[field], part)) return true;
    return false;
}

/* Quotes from the catalogue the classes that were asked for, and lists them in `table`. */
static void append_classes(const Readings *readings, bool open, GString *text, GString *table) {
    g_auto(GStrv) blocks =
        g_strsplit(asset_find("drivers/python/quarrel_adapter/standins.py")->text, "\n\n\n", 0);
    for (GStrv block = blocks; *block; block++) {
        if (!g_str_has_prefix(*block, "class ")) continue;
        const char *start = *block + strlen("class ");
        g_autofree char *name = g_strndup(start, strcspn(start, "(:"));
        g_autofree char *global = g_strdup_printf("\"standin\", \"%s\"", name);
        bool asked = any_has(readings, FIELD_GLOBALS, global);
        if (asked) g_string_append_printf(table, "%s'%s': %s", table->len ? ", " : "", name, name);
        if (!g_str_equal(name, "Plain") && (asked || (open && g_str_equal(name, "Open"))))
            g_string_append_printf(text, "%s\n\n", *block);
    }
}

static void append_stand_ins(const Case *test, const Readings *readings, GString *text) {
    bool open = test->settings.open_classes;
    g_autoptr(GString) table = g_string_new("");
    g_string_append(text,
                    "class Plain:\n"
                    "    def __init__(self, *args, **kwargs): pass\n"
                    "    def __repr__(self): return f'{type(self).__name__}({vars(self)})'\n\n");
    append_classes(readings, open, text, table);
    if (any_has(readings, FIELD_GLOBALS, "(\"extension\""))
        g_string_append(
            text, "for code in 1, 255, 256, 65535, 65536, 2**31 - 1:\n"
                  "    __import__('copyreg').add_extension('extension', str(code), code)\n\n");
    g_string_append(text, "class Harmless:\n"
                          "    def find_class(self, module, name):\n"
                          "        print('  find_class', repr(module), repr(name))\n");
    const char *fallback = open ? "Open" : "Plain";
    if (table->len)
        g_string_append_printf(text, "        return {%s}.get(name, %s)\n", table->str, fallback);
    else
        g_string_append_printf(text, "        return %s\n", fallback);
    g_string_append(text, "    def persistent_load(self, pid):\n"
                          "        print('  persistent_load', repr(pid))\n"
                          "        return Plain()\n\n"
                          "class PyLoader(Harmless, pickle._Unpickler): pass\n"
                          "class CLoader(Harmless, pickle.Unpickler): pass\n\n");
}

static char *keywords_of(const Case *test) {
    GString *keywords = g_string_new("");
    const char *encoding = test->settings.encoding;
    const char *buffers = test->settings.buffers;
    if (encoding) g_string_append_printf(keywords, ", encoding='%s'", encoding);
    if (buffers) {
        g_auto(GStrv) each = g_strsplit(buffers, ",", 0);
        g_string_append(keywords, ", buffers=[");
        for (GStrv hex = each; hex[0] && hex[1]; hex++)
            g_string_append_printf(keywords, "%sbytearray.fromhex('%s')", hex == each ? "" : ", ",
                                   *hex);
        g_string_append_c(keywords, ']');
    }
    return g_string_free(keywords, FALSE);
}

static bool involves(const Dispute *dispute, const char *name) {
    return !dispute || slice_has(dispute->first->name, name) ||
           (dispute->second && slice_has(dispute->second->name, name));
}

static void append_reads(const Case *test, const Dispute *dispute, bool calls, GString *text) {
    g_autofree char *keywords = keywords_of(test);
    const char *py = calls ? "PyLoader" : "pickle._Unpickler",
               *c = calls ? "CLoader" : "pickle.Unpickler";
    bool state = dispute && dispute_is_over_state(dispute);
    const char *row =
        state ? "    '%s': lambda: with_memo(%s(%s%s)),\n" : "    '%s': lambda: %s(%s%s).load(),\n";
    if (state)
        g_string_append(text, "with_memo = lambda loader: (loader.load(), loader.memo.copy())\n");
    g_string_append(text, "readers = {\n");
    g_string_append_printf(text, row, "pickle.py", py, "io.BytesIO(payload)", keywords);
    g_string_append_printf(text, row, "_pickle", c, "io.BytesIO(payload)", keywords);
    if (involves(dispute, "+peek"))
        g_string_append_printf(text, row, "_pickle+peek", c,
                               "io.BufferedReader(io.BytesIO(payload))", keywords);
    if (involves(dispute, ".loads") && !calls)
        g_string_append_printf(text, "    '_pickle.loads': lambda: pickle.loads(payload%s),\n",
                               keywords);
    g_string_append(text, "    'pickletools': lambda: pickletools.dis(payload),\n"
                          "}\n"
                          "for name, read in readers.items():\n"
                          "    try:\n"
                          "        print(name, 'returns', ascii(read())[:200])\n"
                          "    except Exception as error:\n"
                          "        print(name, 'raises', ascii(error))\n");
}

/* Judged by its bytes, since another Python may read further, or take an argument for opcodes. A
 * payload that is read from a file may be anything by then. */
static bool may_call_out(const GString *payload) {
    if (payload->len > INLINE_MAX) return true;
    for (size_t i = 0; i < payload->len; i++)
        if (pickle_opcodes[(uint8_t)payload->str[i]].flags & CALLS_OUT) return true;
    return false;
}

char *listing_reproducer(const Case *test, const Readings *readings, const Dispute *dispute) {
    GString *text = g_string_new("");
    bool calls = may_call_out(test->text);
    if (any_has(readings, FIELD_GLOBALS, "(\"standin\"") || test->settings.open_classes)
        g_string_append(text, "from __future__ import annotations\n");
    g_string_append(text, "import io, pickle, pickletools\n\n");
    if (any_has(readings, FIELD_ERROR, "MemoryError"))
        g_string_append(text, "import resource\n"
                              "resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))\n\n");
    if (calls) append_stand_ins(test, readings, text);
    g_string_append(text, "payload = ");
    if (test->text->len > INLINE_MAX)
        g_string_append(text, "open('case.pkl', 'rb').read()");
    else
        listing_bytes(test->text->str, test->text->len, INLINE_MAX, text);
    g_string_append_c(text, '\n');
    append_reads(test, dispute, calls, text);
    return g_string_free(text, FALSE);
}
