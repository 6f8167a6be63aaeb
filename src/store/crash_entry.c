#include "store/crash_entry.h"

#include <string.h>

#define FRAME_NUMBER "^\\s*#\\d+"

/* How the server reads one tool's reports. The first heading in a log decides the tool. */
typedef struct {
    const char *heading;
    bool has_one_stack; /* a second is an error */
} Tool;

static const Tool tools[] = {
    {":\\d+:\\d+: runtime error: ", .has_one_stack = true},
    {"ERROR: (?:Address|UndefinedBehavior|Thread)Sanitizer"},
    {"ERROR: LeakSanitizer:", .has_one_stack = true},
    {"WARNING: ThreadSanitizer:"},
    {"received signal SIG"},
    {"^==\\d+== +(?:Invalid|Mismatched|Conditional|Use|Process|Source|Syscall|Argument|.* lost) "},
};

static bool matches(const char *pattern, const char *line) {
    return g_regex_match_simple(pattern, line, 0, 0);
}

/* NULL if the server knows none of the headings. Otherwise sets `start` to the heading's line. */
static const Tool *find_tool(GStrv lines, GStrv *start) {
    for (*start = lines; **start; ++*start)
        for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
            if (matches(tools[i].heading, **start)) return &tools[i];
    return NULL;
}

bool crash_entry_is_crash(const Finding *finding) {
    return g_str_equal(finding->kind, "crash");
}

char *crash_entry_stderr(const Finding *finding) {
    if (!crash_entry_is_crash(finding))
        return g_strconcat("[Non-crash bug] ", finding->title, NULL);
    return g_strdup(json_text_at(finding->details, "crash_stderr"));
}

/* The server takes any numbered line for one of the tool's frames: those that SpiderMonkey prints
 * before the tool's heading, and one that was cut off. Given no address, it works one out from the
 * instruction, which fails if that has no operands. */
static bool is_unparsable(const char *line, bool is_before_heading, bool has_address) {
    return matches(is_before_heading ? FRAME_NUMBER : FRAME_NUMBER "\\s*$", line) ||
           (!has_address && matches("^=> .*:\\s+\\S+\\s*$", line));
}

char *crash_entry_data(const Finding *finding) {
    const char *report = json_text_at(finding->details, "crash_report");
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    GStrv heading;
    const Tool *tool = find_tool(lines, &heading);
    if (!tool) return g_strdup(report);
    bool has_address = strstr(report, "Crash Address: ");
    unsigned stacks = 0;
    GString *data = g_string_new("");
    for (GStrv line = lines; *line; line++) {
        if (is_unparsable(*line, line < heading, has_address)) continue;
        if (tool->has_one_stack && matches("^\\s*#0 ", *line) && ++stacks > 1) break;
        g_string_append_printf(data, "%s\n", *line);
    }
    return g_string_free(data, FALSE);
}
