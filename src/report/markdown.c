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

/* Longer than any run of backticks in `text`, and than `least`. */
static char *fence_for(const char *text, size_t least) {
    size_t longest = least;
    for (const char *run = text; (run = strchr(run, '`'));) {
        size_t length = strspn(run, "`");
        longest = MAX(longest, length);
        run += length;
    }
    return g_strnfill(longest + 1, '`');
}

/* A title may quote its case between backticks, which stays a code span. */
static void append_title(GString *page, const char *title) {
    const char *first = strchr(title, '`'), *last = strrchr(title, '`');
    if (!first || last <= first + 1) {
        append_escaped(page, title);
        return;
    }
    g_autofree char *before = g_strndup(title, first - title);
    g_autofree char *code = g_strndup(first + 1, last - first - 1), *fence = fence_for(code, 0);
    const char *gap = fence[1] ? " " : "";
    append_escaped(page, before);
    g_string_append_printf(page, "%s%s%s%s%s", fence, gap, code, gap, fence);
    append_escaped(page, last + 1);
}

static void append_facts(GString *page, const GArray *facts) {
    g_string_append(page, "\n## Details\n");
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        g_string_append_printf(page, "\n- %s: ", fact->label);
        append_escaped(page, fact->text);
    }
    g_string_append(page, "\n");
}

static void append_blocks(GString *page, const Block *blocks, size_t count) {
    for (const Block *block = blocks; block < blocks + count; block++) {
        g_autofree char *fence = fence_for(block->text, 2);
        g_string_append(page, "\n## ");
        append_escaped(page, block->heading);
        g_string_append_printf(page, "\n\n%s%s\n%s\n%s\n", fence, block->syntax, block->text,
                               fence);
    }
}

char *report_markdown(const Finding *finding) {
    g_autofree char *case_file = g_strconcat("case", finding->extension, NULL);
    g_autoptr(Writeup) writeup = writeup_new(finding, case_file);
    GString *page = g_string_new("# ");
    append_title(page, writeup->title);
    g_string_append(page, "\n");
    writeup_render(writeup, &(WriteupSyntax){append_facts, append_blocks}, page);
    return g_string_free(page, FALSE);
}
