#include "base/text.h"

#include <string.h>

#include "base/locked.h"

static bool is_printable(gunichar character) {
    if (character == '\n' || character == '\t') return true;
    return g_unichar_validate(character) && g_unichar_isprint(character);
}

char *text_printable(const char *bytes, gssize size) {
    const char *end = bytes + (size < 0 ? strlen(bytes) : (size_t)size);
    GString *text = g_string_sized_new(end - bytes);
    while (bytes < end) {
        const char *plain = bytes;
        while (plain < end && *plain >= ' ' && *plain <= '~') plain++;
        if (plain > bytes) {
            g_string_append_len(text, bytes, plain - bytes);
            bytes = plain;
        } else if (is_printable(g_utf8_get_char_validated(bytes, end - bytes))) {
            const char *next = g_utf8_next_char(bytes);
            g_string_append_len(text, bytes, next - bytes);
            bytes = next;
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*bytes++);
        }
    }
    return g_string_free(text, FALSE);
}

static bool needs_quotes(const char *word) {
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "@%+=:,./-_";
    return !*word || word[strspn(word, plain)];
}

static char *quote_plainly(const char *word) {
    return needs_quotes(word) ? g_shell_quote(word) : g_strdup(word);
}

static char *quote_printably(const char *word) {
    g_autofree char *printable = text_printable(word, -1);
    if (g_str_equal(printable, word)) return quote_plainly(word);
    g_autoptr(GString) escaped = g_string_new(word);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "'", "\\'", 0);
    g_autofree char *inside = text_printable(escaped->str, -1);
    return g_strconcat("$'", inside, "'", NULL);
}

static char *join(char *const *words, char *(*quote)(const char *)) {
    GString *line = g_string_new("");
    for (; *words; words++) {
        g_autofree char *word = quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

char *text_shell_line(char *const *words) {
    return join(words, quote_printably);
}

char *text_argument_line(char *const *words) {
    return join(words, quote_plainly);
}

GString *text_recycle(GString *buffer) {
    enum { KEPT_MAX = 1024 };
    if (buffer->allocated_len > KEPT_MAX) {
        g_free(buffer->str); /* shrinking it in place would leave the heap in pieces */
        buffer->str = g_malloc(buffer->allocated_len = KEPT_MAX);
    }
    buffer->str[buffer->len = 0] = '\0';
    return buffer;
}

typedef struct {
    const char *suffix;
    double scale;
} Unit;

/* The quantity that `text` spells, or 0 if it is not a positive one. */
static gint64 parse_quantity(const char *text, const Unit *units) {
    char *suffix;
    double number = g_ascii_strtod(text, &suffix);
    for (; units->suffix; units++) {
        double quantity = number * units->scale;
        if (g_ascii_strcasecmp(suffix, units->suffix) == 0 && quantity >= 1 && quantity < 0x1p56)
            return (gint64)quantity;
    }
    return 0;
}

bool text_mentions(const GString *text, const char *pattern) {
    static GMutex mutex;
    static GHashTable *compiled;
    g_mutex_lock(&mutex);
    if (!compiled) compiled = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    g_mutex_unlock(&mutex);
    return g_regex_match(regex, text->str, 0, NULL);
}

bool text_parse_duration(const char *text, gint64 *microseconds, GError **error) {
    static const Unit units[] = {{"", 1e6},     {"ms", 1e3},    {"s", 1e6}, {"m", 60e6},
                                 {"h", 3600e6}, {"d", 86400e6}, {0}};
    *microseconds = parse_quantity(text, units);
    return *microseconds ||
           error_set(error, "'%s' is not a duration; write one like 90, 250ms, 10m or 8h", text);
}

bool text_parse_size(const char *text, guint64 *bytes, GError **error) {
    static const Unit units[] = {{"", 0x1p20},   {"K", 0x1p10},  {"M", 0x1p20},  {"G", 0x1p30},
                                 {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {0}};
    *bytes = parse_quantity(text, units);
    return *bytes || error_set(error, "'%s' is not a size; write one like 512M or 12G", text);
}

char *text_duration(gint64 microseconds) {
    long seconds = microseconds / G_USEC_PER_SEC;
    if (seconds < 60) return g_strdup_printf("%lds", seconds);
    if (seconds < 3600) return g_strdup_printf("%ldm%02lds", seconds / 60, seconds % 60);
    return g_strdup_printf("%ldh%02ldm", seconds / 3600, seconds / 60 % 60);
}

const char *text_intern(const char *text) {
    static GMutex mutex;
    static GStringChunk *texts;
    LOCKED(&mutex);
    if (!texts) texts = g_string_chunk_new(1 << 16);
    return text ? g_string_chunk_insert_const(texts, text) : NULL;
}

void text_assign(GString *to, const GString *from) {
    g_string_append_len(g_string_truncate(to, 0), from->str, (gssize)from->len);
}
