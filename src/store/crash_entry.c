#include "store/crash_entry.h"

#include <string.h>

#define FRAME_NUMBER "^\\s*#\\d+"

/* Each of these captures the server's name for a frame: a function without its parameters, or else
 * a place in a module. Only gdb's names keep their parameters. */
#define FUNCTION "(.+?)(?:(\\((?:[^()]++|(?2))*\\))(?: const)?)?"
#define BUILD_ID "(?: \\(BuildId: \\w+\\))?$"
#define SANITIZER_FRAME FRAME_NUMBER " +0x\\w+ +(?|in " FUNCTION " \\S+|\\((.+?)\\))" BUILD_ID
#define TSAN_FRAME                                                                                 \
    FRAME_NUMBER " (?|<null> <null> \\((\\S+)\\)|" FUNCTION " \\S+ \\(\\S+\\))" BUILD_ID
#define GDB_FRAME FRAME_NUMBER " +(?:0x\\w+ in )?(<signal handler called>|.+?(?= \\(.*\\)))"
#define VALGRIND_FRAME                                                                             \
    "^==\\d+== +(?:at|by) 0x\\w+: (?|\\?\\?\\? \\(in (.+)\\)|" FUNCTION " \\([^()]+\\))$"

/* How the server reads one tool's reports. The first heading in a log decides the tool. */
typedef struct {
    const char *heading, *frame;
    const char *address; /* NULL if it reads none */
    bool has_one_stack;  /* a second is an error */
    bool has_race;       /* the first two stacks are put in order */
} Tool;

static const Tool tools[] = {
    {":\\d+:\\d+: runtime error: ", SANITIZER_FRAME, .has_one_stack = true},
    {"ERROR: (?:Address|UndefinedBehavior|Thread)Sanitizer", SANITIZER_FRAME,
     "Sanitizer.* (?:address|double-free on|malloc\\(\\)-ed:) (0x\\w+)"},
    {"ERROR: LeakSanitizer:", SANITIZER_FRAME, .has_one_stack = true},
    {"WARNING: ThreadSanitizer: data race", TSAN_FRAME, .has_race = true},
    {"WARNING: ThreadSanitizer:", TSAN_FRAME},
    {"received signal SIG", GDB_FRAME, "Crash Address: (0x\\w+)"},
    {"^==\\d+== +(?:Invalid|Mismatched|Conditional|Use|Process|Source|Syscall|Argument|.* lost) ",
     VALGRIND_FRAME, "== +Address (0x\\w+)"},
};

static bool matches(const char *pattern, const char *line) {
    return g_regex_match_simple(pattern, line, 0, 0);
}

static bool starts_stack(const char *line) {
    return matches("^\\s*#0 ", line);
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
        if (tool->has_one_stack && starts_stack(*line) && ++stacks > 1) break;
        g_string_append_printf(data, "%s\n", *line);
    }
    return g_string_free(data, FALSE);
}

/* The text of each stack: a line for each frame's name. */
static GPtrArray *read_stacks(const Tool *tool, GStrv lines) {
    g_autoptr(GRegex) frame = g_regex_new(tool->frame, 0, 0, NULL);
    GPtrArray *stacks = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (; *lines; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(frame, *lines, 0, &match)) continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *before = stacks->len && !starts_stack(*lines)
                                      ? g_ptr_array_steal_index(stacks, stacks->len - 1)
                                      : NULL;
        const char *shown = g_str_equal(name, "<unknown module>") ? "<missing>" : name;
        g_ptr_array_add(stacks, before ? g_strjoin("\n", before, shown, NULL) : g_strdup(shown));
    }
    return stacks;
}

GStrv crash_entry_backtrace(const Finding *finding) {
    g_autofree char *data = crash_entry_data(finding);
    g_auto(GStrv) lines = g_strsplit(data, "\n", -1);
    GStrv heading;
    const Tool *tool = find_tool(lines, &heading);
    g_autoptr(GPtrArray) stacks = tool ? read_stacks(tool, heading) : NULL;
    if (!stacks || !stacks->len) return NULL;
    char **texts = (char **)stacks->pdata;
    if (tool->has_race && texts[1] && strcmp(texts[0], texts[1]) > 0)
        g_ptr_array_insert(stacks, 0, g_ptr_array_steal_index(stacks, 1));
    g_autofree char *all = g_strjoinv("\n", (char **)stacks->pdata);
    return g_strsplit(all, "\n", -1);
}

char *crash_entry_address(const Finding *finding) {
    const char *report = json_text_at(finding->details, "crash_report");
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    GStrv heading;
    const Tool *tool = find_tool(lines, &heading);
    if (!tool || !tool->address) return NULL;
    g_autoptr(GRegex) address = g_regex_new(tool->address, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(address, report, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
