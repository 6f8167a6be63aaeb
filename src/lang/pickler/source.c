#include "lang/pickler/source.h"

#include <stdint.h>

#include "base/asset.h"
#include "target/crash/pattern.h"

#define SEPARATOR "\n\n\n"

enum { HELPERS_MAX = 64 };

/* The imports and definitions of drivers/python/prelude.py, in order. */
typedef struct {
    char *texts[HELPERS_MAX];
    unsigned count, imports;
    GHashTable *bits; /* by the name that each defines */
} Prelude;

static void add_helper(Prelude *prelude, const char *text) {
    PATTERN(defined, "\\A(?:def |class |.*import )?(?<name>\\w+)");
    g_autoptr(GMatchInfo) match = pattern_find(&defined, text);
    g_assert(prelude->count < HELPERS_MAX);
    g_hash_table_insert(prelude->bits, pattern_group(match, "name"),
                        GSIZE_TO_POINTER(1ULL << prelude->count));
    prelude->texts[prelude->count++] = g_strchomp(g_strdup(text));
}

static Prelude *prelude_read(void) {
    PATTERN(for_linters, "  # (?:noqa|type:).*|(?<=\\w): (?:Any|int|str|Exception)\\b(?=[,)]| =)"
                         "| -> \\w+(?=:$)");
    Prelude *prelude = g_new0(Prelude, 1);
    prelude->bits = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *plain =
        pattern_replace(&for_linters, asset_find("drivers/python/prelude.py")->text, "");
    g_auto(GStrv) parts = g_strsplit(plain, SEPARATOR, 0);
    g_auto(GStrv) lines = g_strsplit(parts[0], "\n", 0);
    for (GStrv line = lines; *line; line++)
        if (g_str_has_prefix(*line, "import ") || g_str_has_prefix(*line, "from "))
            add_helper(prelude, *line);
    prelude->imports = prelude->count;
    for (GStrv part = parts + 1; *part; part++) add_helper(prelude, *part);
    return prelude;
}

static const Prelude *prelude_get(void) {
    static Prelude *prelude;
    if (g_once_init_enter(&prelude)) g_once_init_leave(&prelude, prelude_read());
    return prelude;
}

/* Adds to `wanted` the helpers that `text` names, and those that they name in turn. */
static uint64_t helpers_named(const Prelude *prelude, const char *text, uint64_t wanted) {
    for (const char *at = text; *at;) {
        size_t length = strspn(at, NAME_CHARACTERS);
        char name[32];
        bool attribute = at > text && at[-1] == '.';
        g_strlcpy(name, at, attribute ? 1 : MIN(length + 1, sizeof name));
        at += MAX(length, 1);
        uint64_t bit = *name ? GPOINTER_TO_SIZE(g_hash_table_lookup(prelude->bits, name)) : 0;
        if (!(bit & ~wanted)) continue;
        unsigned index = g_bit_nth_lsf(bit, -1);
        wanted |= bit;
        if (index >= prelude->imports)
            wanted = helpers_named(prelude, prelude->texts[index], wanted);
    }
    return wanted;
}

/* Gives an empty block its `pass`, and leaves no two blank lines in a row. */
static void append_tidied(const char *body, GString *source) {
    for (const char *line = body + strspn(body, "\n"), *end; *line; line = end) {
        size_t length = strcspn(line, "\n"), newlines = strspn(line + length, "\n");
        end = line + length + newlines;
        g_string_append_len(source, line, (gssize)length);
        if (line[length - 1] == ':' && strspn(end, " ") <= strspn(line, " "))
            g_string_append(source, " pass");
        g_string_append(source, newlines > 1 && *end ? "\n\n" : "\n");
    }
}

void source_assemble(const char *body, GString *source) {
    const Prelude *prelude = prelude_get();
    uint64_t wanted = helpers_named(prelude, body, 0);
    g_string_append(source, SOURCE_HEADING " Run it with PYTHONMALLOC=debug.");
    for (unsigned i = 0; i < prelude->count; i++)
        if (wanted >> i & 1)
            g_string_append(g_string_append(source, i < prelude->imports ? "\n" : SEPARATOR),
                            prelude->texts[i]);
    append_tidied(body, g_string_append(source, SEPARATOR));
}

const char *source_body(const GString *source) {
    bool ours = g_str_has_prefix(source->str, SOURCE_HEADING);
    const char *last = ours ? g_strrstr(source->str, SEPARATOR) : NULL;
    return last ? last + strlen(SEPARATOR) : source->str;
}
