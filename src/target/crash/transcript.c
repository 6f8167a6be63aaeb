/* Reads what data/crash/backtrace.gdb printed: a description of each stop, then how it
 * all ended. */
#include <string.h>

#include "target/crash.h"
#include "target/crash/blame.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"

enum {
    BACKTRACE_LIMIT = 64,
    SMALL_FRAME = 512,
    STACK_REACH = 64 << 10,      /* how far from the stack pointer an overflow strikes */
    FIXED_ADDRESS_END = 1 << 28, /* a program mapped below this was not relocated */
};

PATTERN(stop_heading, "^(?:Program|Thread .+) received signal SIG(?<signal>\\w+)");

static guint64 stopped_at(const char *stop) {
    g_autoptr(GArray) stack = frame_read_stack(stop);
    return stack->len ? g_array_index(stack, Frame, 0).pc : 0;
}

/* The last stop, or the one before it if a handler only raised that fault again. */
static char *fatal_stop(char *transcript) {
    g_autofree char *stop = NULL;
    for (;;) {
        g_autoptr(GMatchInfo) match = pattern_find_last(pattern_regex(&stop_heading), transcript);
        if (!match) break;
        char *earlier = transcript + pattern_start(match);
        bool in_handler = stop && strstr(stop, "<signal handler called>");
        if (stop && !in_handler && stopped_at(stop) != stopped_at(earlier)) break;
        bool is_repeat = stop && !in_handler;
        g_free(stop);
        stop = g_strdup(earlier);
        *earlier = '\0';
        if (is_repeat) break;
    }
    return g_steal_pointer(&stop);
}

/* gdb gives addresses; the memory map turns them into places in files. */
static void find_modules(GArray *stack, const char *stop) {
    PATTERN(mapping, "^ *0x(?<start>\\w+) +0x(?<end>\\w+) +0x\\w+ +0x(?<offset>\\w+) +"
                     "(?:[-rwxps]{4} +)?(?<path>/(?!memfd:|dev/).*?|\\[vdso\\]) *$");
    g_autoptr(GMatchInfo) match = pattern_find(&mapping, stop);
    g_autofree char *module = NULL;
    guint64 base = 0;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        guint64 start = pattern_hex_group(match, "start"), end = pattern_hex_group(match, "end");
        g_autofree char *path = pattern_group(match, "path");
        if (g_strcmp0(path, module) != 0) base = start < FIXED_ADDRESS_END ? 0 : start;
        g_free(module);
        module = g_steal_pointer(&path);
        for (guint i = 0; i < stack->len; i++) {
            Frame *frame = &g_array_index(stack, Frame, i);
            if (frame->module || frame->pc < start || frame->pc >= end) continue;
            frame->module = g_strdup(module);
            frame->offset = frame->pc - base;
        }
    }
}

/* A call or a push strikes just below the stack pointer; a new frame's own variables lie above it,
 * but so does whatever runs off the top of a shallow stack. */
static bool is_stack_overflow(guint64 address, guint64 pointer, guint depth) {
    if (address <= pointer) return pointer - address < STACK_REACH;
    return address - pointer < (depth >= BACKTRACE_LIMIT ? STACK_REACH : SMALL_FRAME);
}

static void take_facts(CrashFacts *facts, const char *stop, guint depth) {
    PATTERN(access, "^Crash Address: (?<address>0x\\w+)\\nStack Pointer: (?<pointer>0x\\w+)");
    PATTERN(instruction, "^=> 0x\\w+(?: <.+>)?:\\s+(?<text>.+?)\\s*$");
    g_autoptr(GMatchInfo) code = pattern_find(&instruction, stop);
    g_free(facts->instruction);
    facts->instruction = code ? pattern_group(code, "text") : NULL;

    g_autoptr(GMatchInfo) match = pattern_find(&access, stop);
    if (!match) return;
    g_free(facts->address);
    facts->address = pattern_group(match, "address");
    guint64 address = pattern_hex_group(match, "address");
    guint64 pointer = pattern_hex_group(match, "pointer");
    if (g_str_equal(facts->what, "SIGSEGV") && is_stack_overflow(address, pointer, depth)) {
        g_free(facts->what);
        facts->what = g_strdup("stack-overflow");
    }
}

static void add_to_report(Crash *crash, const char *stop) {
    PATTERN(surplus, "^(?!.* received signal |Crash Address: |=> |#\\d).*\\n?");
    g_autofree char *text = pattern_replace(&surplus, stop, "");
    g_autofree char *earlier = crash->report;
    crash->report = g_strstrip(g_strconcat(earlier, "\n\n", text, NULL));
}

bool crash_read_debugger(Crash *crash, const GString *transcript) {
    /* Looks for survival, since gdb often fails to note the death of a program with threads. */
    PATTERN(survived, "^\\[Inferior \\d+ \\(process \\d+\\) exited (?:normally|with code)");
    g_autofree char *text = pattern_subject(transcript);
    g_autofree char *stop = pattern_is_in(&survived, text) ? NULL : fatal_stop(text);
    if (!stop) return false;
    g_autoptr(GArray) stack = frame_read_stack(stop);
    find_modules(stack, stop);
    take_facts(&crash->facts, stop, stack->len);
    add_to_report(crash, stop);
    blame_keep_stack(crash, stack);
    if (crash->vague) blame(crash, stack);
    crash->vague = false;
    return true;
}
