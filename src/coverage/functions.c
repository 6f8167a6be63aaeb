/* Reads an lcov tracefile. It gives each function's first line only, so a line of code counts
 * toward the last function that starts at or before it. */
#include "coverage/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int by_line(const void *left, const void *right) {
    return (int)((const SourceFunction *)left)->line - (int)((const SourceFunction *)right)->line;
}

static int by_missed(const void *left, const void *right) {
    return (int)((const SourceFunction *)right)->missed -
           (int)((const SourceFunction *)left)->missed;
}

static void count_line(GArray *in_file, unsigned line, bool reached) {
    guint low = 0;
    for (guint high = in_file->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(in_file, SourceFunction, middle).line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low) return;
    SourceFunction *function = &g_array_index(in_file, SourceFunction, low - 1);
    function->lines++;
    function->missed += !reached;
}

static void read_record(const char *record, GArray *functions) {
    g_auto(GStrv) lines = g_strsplit(record, "\n", 0);
    g_autoptr(GArray) in_file = g_array_new(FALSE, FALSE, sizeof(SourceFunction));
    const char *file = "";
    for (GStrv line = lines; *line; line++) {
        const char *comma = strchr(*line, ',');
        if (g_str_has_prefix(*line, "SF:")) file = text_intern(*line + 3);
        if (!comma || !g_str_has_prefix(*line, "FN:")) continue;
        /* clang puts the file's name before that of a static function. */
        const char *colon = strrchr(comma, ':');
        SourceFunction function = {file, text_intern((colon ? colon : comma) + 1),
                                   strtoul(*line + 3, NULL, 10)};
        g_array_append_val(in_file, function);
    }
    g_array_sort(in_file, by_line);
    for (GStrv line = lines; *line; line++) {
        const char *comma = strchr(*line, ',');
        if (comma && g_str_has_prefix(*line, "DA:"))
            count_line(in_file, strtoul(*line + 3, NULL, 10), comma[1] != '0');
    }
    g_array_append_vals(functions, in_file->data, in_file->len);
}

GArray *source_functions(const char *trace) {
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(SourceFunction));
    g_auto(GStrv) records = g_strsplit(trace, "end_of_record\n", 0);
    for (GStrv record = records; *record; record++) read_record(*record, functions);
    g_array_sort(functions, by_missed);
    return functions;
}
