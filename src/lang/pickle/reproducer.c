/* Writes a finding as a few lines of Python. Globals resolve to stand-ins here too, so the program
 * is as safe to run as quarrel is. */
#include "lang/pickle/reproducer.h"

#include <zlib.h>

#include "base/asset.h"
#include "lang/pickle/listing.h"

enum { QUOTED_MAX = 8000, SHOWN_MAX = 1000 };

static bool any_has(const Readings *readings, Field field, const char *part) {
    for (size_t i = 0; i < readings->count; i++)
        if (slice_has(readings->all[i].fields[field], part)) return true;
    return false;
}

static const char plain_repr[] =
    "\n    def __repr__(self):\n        return f'{type(self).__name__}({vars(self)})'\n";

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
        bool is_plain = g_str_equal(name, "Plain");
        if (is_plain || asked || (open && g_str_equal(name, "Open")))
            g_string_append_printf(text, "%s\n%s\n", *block, is_plain ? plain_repr : "");
    }
}

static void append_stand_ins(const Case *test, const Readings *readings, GString *text) {
    bool open = test->settings.open_classes;
    g_autoptr(GString) table = g_string_new("");
    append_classes(readings, open, text, table);
    bool extends = any_has(readings, FIELD_GLOBALS, "(\"extension\"");
    if (extends)
        g_string_append(
            text, "for code in 1, 255, 256, 65535, 65536, 2**31 - 1:\n"
                  "    __import__('copyreg').add_extension('extension', str(code), code)\n\n");
    g_string_append(text, "calls = []\n\n"
                          "class Harmless:\n"
                          "    def find_class(self, module, name):\n"
                          "        calls.append(f'{module} {name}')\n");
    if (extends) g_string_append(text, "        if module == 'extension': return name\n");
    const char *fallback = open ? "Open" : "Plain";
    if (table->len)
        g_string_append_printf(text, "        return {%s}.get(name, %s)\n", table->str, fallback);
    else
        g_string_append_printf(text, "        return %s\n", fallback);
    g_string_append(text, "    def persistent_load(self, pid):\n"
                          "        calls.append(('persistent', pid))\n"
                          "        return Plain(pid)\n\n"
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

/* Judged by its bytes, since another Python may read further, or take an argument for opcodes. */
static bool may_call_out(const GString *payload) {
    for (size_t i = 0; i < payload->len; i++)
        if (pickle_opcodes[(uint8_t)payload->str[i]].flags & CALLS_OUT) return true;
    return false;
}

static bool involves(const Discrepancy *discrepancy, const char *reader) {
    Slice name = {reader, strlen(reader)};
    return !discrepancy || slice_equal(discrepancy->first->name, name) ||
           (discrepancy->second && slice_equal(discrepancy->second->name, name));
}

static void append_loaders(const ReproducerPlan *plan, bool calls, GString *text) {
    const Discrepancy *discrepancy = plan->discrepancy;
    g_autofree char *keywords = keywords_of(plan->test);
    const char *py = calls ? "PyLoader" : "pickle._Unpickler",
               *c = calls ? "CLoader" : "pickle.Unpickler";
    bool state = discrepancy && discrepancy_is_over_state(discrepancy);
    const char *row =
        state ? "    '%s': lambda: with_memo(%s(%s%s)),\n" : "    '%s': lambda: %s(%s%s).load(),\n";
    if (state)
        g_string_append(
            text,
            "with_memo = lambda loader: (loader.load(), sorted(loader.memo.copy().items()))\n");
    g_string_append(text, "readers = {\n");
    g_string_append_printf(text, row, "pickle.py", py, "io.BytesIO(payload)", keywords);
    g_string_append_printf(text, row, "_pickle", c, "io.BytesIO(payload)", keywords);
    if (involves(discrepancy, "_pickle+peek"))
        g_string_append_printf(text, row, "_pickle+peek", c,
                               "io.BufferedReader(io.BytesIO(payload))", keywords);
    if (involves(discrepancy, "_pickle.loads") && !calls)
        g_string_append_printf(text, "    '_pickle.loads': lambda: pickle.loads(payload%s),\n",
                               keywords);
}

static void append_reads(const ReproducerPlan *plan, bool calls, GString *text) {
    DiscrepancyKind kind = plan->discrepancy ? plan->discrepancy->kind : DISCREPANCY_NONE;
    bool lists_calls = calls && (kind == DISCREPANCY_CALLS || kind == DISCREPANCY_SCAN);
    append_loaders(plan, calls, text);
    if (involves(plan->discrepancy, "pickletools"))
        g_string_append(
            text,
            lists_calls
                ? "    'pickletools': lambda: calls.extend(arg for op, arg, _ in "
                  "pickletools.genops(payload)\n"
                  "                                        if op.name in ('GLOBAL', 'INST')),\n"
                : "    'pickletools': lambda: pickletools.dis(payload, io.StringIO()),\n");
    /* To print a large value may itself fail. */
    bool shows_value = kind == DISCREPANCY_VALUE || plan->payload->len <= SHOWN_MAX;
    g_string_append_printf(text,
                           "}\n"
                           "for name, read in readers.items():\n"
                           "    try:\n"
                           "        print(name, 'returns', %s(read()))\n"
                           "    except Exception as error:\n"
                           "        print(name, 'raises', ascii(error))\n",
                           shows_value ? "ascii" : "type");
    if (lists_calls)
        g_string_append(text, "    print(name, 'asks for', ascii(calls))\n    calls.clear()\n");
}

/* A long payload is quoted if it compresses well, as one that nests deeply does. */
static bool append_payload(const GString *payload, GString *text) {
    if (payload->len <= QUOTED_MAX) {
        listing_bytes(payload->str, payload->len, QUOTED_MAX, g_string_append(text, "payload = "));
        return true;
    }
    Bytef packed[QUOTED_MAX / 2];
    uLongf size = sizeof packed;
    if (compress(packed, &size, (const Bytef *)payload->str, payload->len) != Z_OK) return false;
    g_string_append(text, "import zlib\npayload = zlib.decompress(");
    listing_bytes((const char *)packed, size, size, text);
    g_string_append_c(text, ')');
    return true;
}

GString *reproducer_write(const ReproducerPlan *plan) {
    g_autoptr(GString) text = g_string_new("");
    bool calls = may_call_out(plan->payload);
    if (calls) g_string_append(text, "from __future__ import annotations\n");
    g_string_append_printf(text, "import io, pickle%s\n\n",
                           involves(plan->discrepancy, "pickletools") ? ", pickletools" : "");
    guint64 limit = MIN(plan->memory_cap, 1 << 30);
    if (any_has(plan->readings, FIELD_ERROR, "MemoryError"))
        g_string_append_printf(text,
                               "import resource\n"
                               "resource.setrlimit(resource.RLIMIT_AS, (%u << 20, %u << 20))\n\n",
                               (unsigned)(limit >> 20), (unsigned)(limit >> 20));
    if (calls) append_stand_ins(plan->test, plan->readings, text);
    if (!append_payload(plan->payload, text)) return NULL;
    append_reads(plan, calls, g_string_append_c(text, '\n'));
    return g_steal_pointer(&text);
}
