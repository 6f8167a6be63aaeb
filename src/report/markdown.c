/* Whatever came from a case or a target is fenced or escaped, so that it cannot become markup. */
#include "report/markdown.h"

#include <string.h>

#include "report/writeup.h"

static void append_escaped(GString *page, const char *text) {
    for (const char *at = text; *at; at++) {
        /* Between letters an underscore is plain, and function names are full of them. */
        bool is_inner =
            *at == '_' && at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*_[]<>&#|~$@", *at) && !is_inner) g_string_append_c(page, '\\');
        g_string_append_c(page, *at);
    }
}

/* Longer than any run of backticks in `text`. */
static char *fence_for(const char *text) {
    size_t longest = 2;
    for (const char *run = text; (run = strchr(run, '`'));) {
        size_t length = strspn(run, "`");
        longest = MAX(longest, length);
        run += length;
    }
    return g_strnfill(longest + 1, '`');
}

char *report_markdown(const Finding *finding) {
    g_autofree char *case_file = g_strconcat("case", finding->extension, NULL);
    g_autoptr(Writeup) writeup = writeup_new(finding, case_file);
    GString *page = g_string_new("# ");
    append_escaped(page, writeup->title);
    g_string_append(page, "\n");
    for (guint i = 0; i < writeup->facts->len; i++) {
        const Fact *fact = &g_array_index(writeup->facts, Fact, i);
        g_string_append_printf(page, "\n- %s: ", fact->label);
        append_escaped(page, fact->text);
    }
    g_string_append(page, "\n");
    for (guint i = 0; i < writeup->blocks->len; i++) {
        const Block *block = &g_array_index(writeup->blocks, Block, i);
        g_autofree char *fence = fence_for(block->text);
        g_string_append(page, "\n## ");
        append_escaped(page, block->heading);
        g_string_append_printf(page, "\n\n%s%s\n%s\n%s\n", fence, block->syntax, block->text,
                               fence);
    }
    return g_string_free(page, FALSE);
}
