#include "target/crash/formats.h"

#include "base/asset.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"

typedef struct {
    GRegex *regex;
    CrashKind kind;
    char *title;
    bool source, tool;
} LogFormat;

static LogFormat load_format(GKeyFile *keys, const char *group) {
    g_autofree char *pattern = g_key_file_get_value(keys, group, "pattern", NULL);
    g_autofree char *kind = g_key_file_get_value(keys, group, "kind", NULL);
    LogFormat format = {
        .regex = pattern_compile(pattern),
        .kind = CRASH_FAULT,
        .title = g_key_file_get_value(keys, group, "title", NULL),
        .source = g_key_file_get_boolean(keys, group, "source", NULL),
        .tool = g_key_file_get_boolean(keys, group, "tool", NULL),
    };
    g_assert(format.regex);
    if (kind) format.kind = g_str_equal(kind, "benign") ? CRASH_NONE : CRASH_RESOURCE;
    return format;
}

static void *load_formats(G_GNUC_UNUSED void *unused) {
    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_key_file_load_from_data(keys, asset_find("data/crash/formats.ini")->text, -1, 0, NULL);
    g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
    LogFormat *formats = g_new0(LogFormat, g_strv_length(groups) + 1);
    for (size_t i = 0; groups[i]; i++) formats[i] = load_format(keys, groups[i]);
    return formats;
}

/* Ends with a NULL regex. */
static const LogFormat *known_formats(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_formats, NULL);
}

/* A message without what changes from case to case. */
static char *steady_message(const char *message, bool is_source) {
    PATTERN(numbers, "(?<![\\w.])-?(?:0x[[:xdigit:]]+|\\d+(?:\\.\\d+)?(?:e[-+]?\\d+)?|nan|inf)\\b");
    /* Mozilla's printf writes a pointer without 0x. */
    PATTERN(addresses, "\\b(?:0x|(?=\\d*[a-f])(?=[a-f]*\\d))[[:xdigit:]]{9,}\\b");
    PATTERN(spaces, "\\s+");
    g_autofree char *placeless = pattern_replace(&addresses, message, "N");
    g_autofree char *masked =
        is_source ? g_strdup(placeless) : pattern_replace(&numbers, placeless, "N");
    return g_strstrip(pattern_replace(&spaces, masked, " "));
}

static char *describe(const LogFormat *format, const GMatchInfo *match) {
    g_autofree char *message = pattern_group(match, "what");
    g_autofree char *access = pattern_group(match, "access");
    GString *what = g_string_new(format->title);
    if (message) {
        g_autofree char *steady = steady_message(message, format->source);
        g_string_append_printf(what, "%s%s", what->len ? " " : "", steady);
    }
    if (access) g_string_append(what, g_ascii_tolower(*access) == 'r' ? " (read)" : " (write)");
    return g_string_free(what, FALSE);
}

void formats_set_signal(CrashFacts *facts, const char *name) {
    g_free(facts->what);
    facts->what = g_strconcat("SIG", name, NULL);
    facts->deliberate = g_strv_contains((const char *[]){"ABRT", "TRAP", "ILL", NULL}, name);
}

static void take_facts(const LogFormat *format, const GMatchInfo *match, CrashFacts *facts) {
    g_autofree char *file = pattern_group(match, "file");
    g_autofree char *function = pattern_group(match, "function");
    g_autofree char *signal = pattern_group(match, "signal");
    *facts = (CrashFacts){
        .what = describe(format, match),
        .file = file ? g_path_get_basename(file) : NULL,
        .function = function ? frame_short_name(function) : NULL,
        .address = pattern_group(match, "address"),
        .deliberate = !format->tool,
    };
    if (signal) formats_set_signal(facts, signal);
}

/* The last match, since what a case printed comes before what its death did. */
static bool try_format(const LogFormat *format, const char *log, CrashFacts *facts,
                       const char **report) {
    g_autoptr(GMatchInfo) match = format->regex ? pattern_find_last(format->regex, log) : NULL;
    if (!match) return false;
    take_facts(format, match, facts);
    for (*report = log + pattern_start(match); *report > log && (*report)[-1] != '\n';) --*report;
    return true;
}

CrashKind formats_read(const char *log, const Profile *profile, CrashFacts *facts,
                       const char **report) {
    static const struct {
        const char *key;
        CrashKind kind;
    } own[] = {
        {"benign", CRASH_NONE}, {"out_of_memory", CRASH_RESOURCE}, {"assertion", CRASH_FAULT}};
    for (size_t i = 0; profile && i < G_N_ELEMENTS(own); i++) {
        g_autofree char *pattern = profile_value(profile, "crash", own[i].key);
        g_autoptr(GRegex) regex = pattern && *pattern ? pattern_compile(pattern) : NULL;
        LogFormat format = {.regex = regex, .title = "assertion failed:", .source = true};
        if (try_format(&format, log, facts, report)) return own[i].kind;
    }
    for (const LogFormat *format = known_formats(); format->regex; format++)
        if (try_format(format, log, facts, report)) return format->kind;
    return CRASH_FAULT;
}
