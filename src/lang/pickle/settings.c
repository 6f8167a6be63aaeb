/* Each setting comes from its option, else from PickleFuzzer's variable, else from a default. */
#include "lang/pickle/settings.h"

#include <string.h>

static struct {
    char *opcodes_min, *opcodes_max, *buffer_length, *digits_max, *data_max, *encoding, *buffers;
    gboolean put_hard_cap, no_put_hard_cap, debug, by_design, all_readers;
} given;

const GOptionEntry settings_options[] = {
    {"opcode-num-min", 0, 0, G_OPTION_ARG_STRING, &given.opcodes_min,
     "Fewest opcodes in a payload (OPCODE_NUM_MIN, 1)", "N"},
    {"opcode-num-max", 0, 0, G_OPTION_ARG_STRING, &given.opcodes_max,
     "Most opcodes in a payload (OPCODE_NUM_MAX, 64)", "N"},
    {"buffers", 0, 0, G_OPTION_ARG_STRING, &given.buffer_length,
     "Most elements in an out-of-band buffer (BUFFERS, 3)", "N"},
    {"max-int-digits", 0, 0, G_OPTION_ARG_STRING, &given.digits_max,
     "Most digits in a number written as text (MAX_INT_DIGITS, 5000)", "N"},
    {"max-data-length", 0, 0, G_OPTION_ARG_STRING, &given.data_max,
     "Longest variable-size argument (MAX_DATA_LENGTH, 5000)", "N"},
    {"put-hard-cap", 0, 0, G_OPTION_ARG_NONE, &given.put_hard_cap,
     "Keep memo indexes below 65536 (PUT_HARD_CAP)"},
    {"no-put-hard-cap", 0, 0, G_OPTION_ARG_NONE, &given.no_put_hard_cap,
     "Allow any memo index (the default)"},
    {"debug", 0, 0, G_OPTION_ARG_NONE, &given.debug,
     "Print the settings, then every payload with its results (DEBUG)"},
    {"by-design", 0, 0, G_OPTION_ARG_NONE, &given.by_design,
     "Also report what pickletools cannot know, such as operand types"},
    {"all-readers", 0, 0, G_OPTION_ARG_NONE, &given.all_readers,
     "With an adapter, also report where Python's own readers differ"},
    {"encoding", 0, 0, G_OPTION_ARG_STRING, &given.encoding,
     "Decode Python 2's strings as ASCII, utf-8, latin-1, bytes...", "NAME"},
    {"buffer-data", 0, 0, G_OPTION_ARG_STRING, &given.buffers,
     "The out-of-band buffers for a pickle file", "HEX,HEX"},
    {0},
};

enum { COUNT_MAX = 1000000, WORKERS_MAX = 4096 };

/* An empty variable counts as unset, as in a compose file that passes it through. */
static char *variable(const char *name) {
    char *value = g_strdup(g_getenv(name));
    if (value && !*g_strstrip(value)) g_clear_pointer(&value, g_free);
    return value;
}

static bool load_count(unsigned *count, const char *option, const char *name, unsigned least,
                       unsigned most, GError **error) {
    g_autofree char *text = option ? g_strdup(option) : variable(name);
    guint64 number = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return error_set(error, "%s is '%s'; give a whole number from %u to %u", name, text, least,
                         most);
    *count = number;
    return true;
}

static bool spelled(const char *text, const char *pattern) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

#define YES "^(true|1|yes|on)$"
#define NO "^(false|0|no|off)$"

static bool load_switches(Settings *settings, GError **error) {
    g_autofree char *cap = variable("PUT_HARD_CAP");
    g_autofree char *debug = variable("DEBUG"); /* other tools give it other values */
    if (cap && !spelled(cap, YES) && !spelled(cap, NO))
        return error_set(error, "PUT_HARD_CAP is '%s'; give True or False", cap);
    settings->put_hard_cap = !given.no_put_hard_cap && (given.put_hard_cap || spelled(cap, YES));
    settings->debug = given.debug || spelled(debug, YES);
    if (given.encoding && !spelled(given.encoding, "^[a-z0-9_.-]+\\z"))
        return error_set(error, "--encoding %s names no codec; try latin-1 or bytes",
                         given.encoding);
    if (given.buffers && !spelled(given.buffers, "^([0-9a-f]{2}|,)*\\z"))
        return error_set(error, "--buffer-data takes hex strings with commas between: 6162,63");
    return true;
}

bool settings_load(Settings *s, GError **error) {
    *s = (Settings){.opcodes_min = 1,
                    .buffer_length = 3,
                    .digits_max = 5000,
                    .data_max = 5000,
                    .by_design = given.by_design,
                    .all_readers = given.all_readers,
                    .encoding = given.encoding,
                    .buffers = given.buffers};
    if (!load_count(&s->opcodes_min, given.opcodes_min, "OPCODE_NUM_MIN", 0, COUNT_MAX, error))
        return false;
    s->opcodes_max = MAX(64, s->opcodes_min);
    return load_count(&s->opcodes_max, given.opcodes_max, "OPCODE_NUM_MAX", MAX(s->opcodes_min, 1),
                      COUNT_MAX, error) &&
           load_count(&s->buffer_length, given.buffer_length, "BUFFERS", 0, 10000, error) &&
           load_count(&s->digits_max, given.digits_max, "MAX_INT_DIGITS", 1, COUNT_MAX, error) &&
           load_count(&s->data_max, given.data_max, "MAX_DATA_LENGTH", 0, COUNT_MAX, error) &&
           load_count(&s->workers, NULL, "WORKERS", 1, WORKERS_MAX, error) &&
           load_switches(s, error);
}

void settings_print(const Settings *s, GString *text) {
    g_string_append_printf(text,
                           "OPCODE_NUM_MIN=%u OPCODE_NUM_MAX=%u BUFFERS=%u MAX_INT_DIGITS=%u "
                           "MAX_DATA_LENGTH=%u PUT_HARD_CAP=%s DEBUG=%s",
                           s->opcodes_min, s->opcodes_max, s->buffer_length, s->digits_max,
                           s->data_max, s->put_hard_cap ? "True" : "False",
                           s->debug ? "True" : "False");
    if (s->workers) g_string_append_printf(text, " WORKERS=%u", s->workers);
    g_string_append_c(text, '\n');
}
