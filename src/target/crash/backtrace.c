#include "target/crash/backtrace.h"

#include "base/json.h"
#include "base/locked.h"
#include "base/words.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"
#include "target/process.h"

enum { DEPTH_LIMIT = 24, SYMBOLIZER_TIME = 60 * G_USEC_PER_SEC };

/* By "MODULE ADDRESS": the functions at that place, innermost first, as a JSON array. A reduction
 * meets the same few places hundreds of times. */
static GHashTable *known;
static GMutex mutex;

/* The places of the calls, up to the first frame in generated code. */
static GStrv read_places(const char *text) {
    PATTERN(line, "^#\\d\\d: .*?(?:\\[(?<module>/[^\"\\n]+) \\+0x(?<offset>[[:xdigit:]]+)\\])?$");
    GStrv places = g_new0(char *, 1);
    g_autoptr(GMatchInfo) match = pattern_find(&line, text);
    for (int depth = 0; match && g_match_info_matches(match) && depth < DEPTH_LIMIT; depth++) {
        g_autofree char *module = pattern_group(match, "module");
        if (!module || !g_file_test(module, G_FILE_TEST_IS_REGULAR)) break;
        g_autofree char *place = g_strdup_printf("\"%s\" 0x%" G_GINT64_MODIFIER "x", module,
                                                 pattern_hex_group(match, "offset") - 1);
        words_add(&places, place);
        g_match_info_next(match, NULL);
    }
    return places;
}

static void look_up(char *const *places) {
    g_auto(GStrv) missing = NULL;
    for (; *places; places++)
        if (!g_hash_table_contains(known, *places)) words_add(&missing, *places);
    if (!missing) return;
    g_auto(GStrv) words =
        words_join((char *[]){"llvm-symbolizer", "--output-style=JSON", NULL}, missing);
    Launch launch = {words, (char *[]){"DEBUGINFOD_URLS=", NULL}};
    g_auto(Outcome) outcome = outcome_blank();
    if (!process_run(&launch, &(Limits){SYMBOLIZER_TIME}, &outcome, NULL)) return;
    g_autoptr(json_t) answers = json_loads(outcome.output->str, 0, NULL);
    for (size_t i = 0; missing[i] && i < json_array_size(answers); i++)
        g_hash_table_insert(known, g_strdup(missing[i]),
                            json_incref(json_object_get(json_array_get(answers, i), "Symbol")));
}

/* False if the place has no name, as in a stripped program. */
static bool add_frames(const json_t *symbols, GArray *stack) {
    size_t i;
    const json_t *symbol;
    json_array_foreach(symbols, i, symbol) {
        const char *function = json_text_at(symbol, "FunctionName");
        const char *file = json_text_at(symbol, "FileName");
        if (!*function) return false;
        Frame frame = {frame_without_parameters(function), *file ? g_strdup(file) : NULL,
                       .is_inlined = i + 1 < json_array_size(symbols)};
        g_array_append_val(stack, frame);
    }
    return json_array_size(symbols);
}

void backtrace_read(const char *text, GArray *stack) {
    g_auto(GStrv) places = read_places(text);
    LOCKED(&mutex);
    if (!known) known = g_hash_table_new(g_str_hash, g_str_equal);
    look_up(places);
    for (GStrv place = places; *place; place++)
        if (!add_frames(g_hash_table_lookup(known, *place), stack)) return;
}
