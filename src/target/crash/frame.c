#include "target/crash/frame.h"

#include <string.h>

#include "target/crash/pattern.h"

enum { DEPTH_LIMIT = 256 };

#define BUILD_ID "(?: \\(BuildId: \\w+\\))?$"
#define MODULE "\\((?<module>.+)\\+0x(?<offset>[[:xdigit:]]+)\\)"
#define SANITIZER "^ +#\\d+ 0x(?<pc>\\w+) +"

static LogPattern frame_formats[] = {
    /* Sanitizers: with no symbol, with no debug information, and with both. */
    {SANITIZER "(?:" MODULE "|\\(<unknown module>\\))" BUILD_ID},
    {SANITIZER "in (?<function>.+?) (?=\\(/)" MODULE BUILD_ID},
    {SANITIZER "in (?|(?<function>.+?) (?<file>/.+?)|(?<function>.+) (?<file>\\S+?))(?::\\d+)*$"},
    /* ThreadSanitizer */
    {"^ +#\\d+ (?:<null>|(?<function>.+)) (?<file>\\S+?)(?::\\d+)* (?=\\(\\S+\\+0x)" MODULE
         BUILD_ID},
    /* valgrind, which loads a program at the same address every time */
    {"^==\\d+== +(?:at|by) 0x(?<offset>\\w+): (?:\\?\\?\\?|(?<function>.+?))"
     "(?: \\((?:in (?<module>/.+)|(?<file>[^():]+):\\d+)\\))?$"},
    /* gdb */
    {"^#\\d+ +(?:0x(?<pc>\\w+) in )?(?:\\?\\?|(?<function>.+?))"
     "(?: \\((?:\\.\\.\\.)?\\)(?: at (?<file>.+):\\d+| from .+)?)?$"},
};

char *frame_without_parameters(const char *declaration) {
    PATTERN(parameters, "(?<!operator)(\\((?:[^()]++|(?1))*\\))(?: const)?(?: \\[.*\\])?$");
    return pattern_replace(&parameters, declaration, "");
}

char *frame_short_name(const char *declaration) {
    /* Template arguments, and what compilers add to the name of a copy. */
    PATTERN(decoration, "\\(anonymous namespace\\)::|(?<!operator|operator<)(<(?:[^<>]++|(?1))*>)"
                        "|\\[abi:\\w+\\]|\\.(?:part|isra|constprop|cold|lto_priv|llvm)\\b[.\\w]*");
    PATTERN(name, "(?<name>(?:[\\w:~$]*operator(?:\\(\\)|[^(]+)|[\\w:~$]+))(?:\\(|$)");
    g_autofree char *plain = pattern_replace(&decoration, declaration, "");
    g_autoptr(GMatchInfo) match = pattern_find(&name, plain);
    return match ? pattern_group(match, "name") : g_strdup(declaration);
}

static bool read_frame(const char *line, Frame *frame) {
    for (size_t i = 0; i < G_N_ELEMENTS(frame_formats); i++) {
        g_autoptr(GMatchInfo) match = pattern_find(&frame_formats[i], line);
        if (!match) continue;
        g_autofree char *function = pattern_group(match, "function");
        *frame = (Frame){
            .function = function ? frame_without_parameters(function) : NULL,
            .file = pattern_group(match, "file"),
            .module = pattern_group(match, "module"),
            .pc = pattern_hex_group(match, "pc"),
            .offset = pattern_hex_group(match, "offset"),
        };
        return true;
    }
    return false;
}

static void clear_frame(void *element) {
    Frame *frame = element;
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->module);
}

GArray *frame_read_stack(const char *text) {
    PATTERN(innermost, "^(?: *#0 |==\\d+== +at 0x)");
    GArray *stack = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_array_set_clear_func(stack, clear_frame);
    g_autoptr(GMatchInfo) match = pattern_find(&innermost, text);
    if (!match) return stack;
    g_auto(GStrv) lines = g_strsplit(text + pattern_start(match), "\n", DEPTH_LIMIT + 1);
    Frame frame;
    for (size_t i = 0; i < DEPTH_LIMIT && lines[i] && read_frame(lines[i], &frame); i++)
        g_array_append_val(stack, frame);
    return stack;
}

char *frame_label(const Frame *frame) {
    if (frame->function) return g_strdup(frame->function);
    if (!frame->module) return g_strdup("??");
    g_autofree char *module = g_path_get_basename(frame->module);
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module, frame->offset);
}
