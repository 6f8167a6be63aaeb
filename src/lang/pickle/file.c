/* Makes a case of each pickle in a user's file. */
#include "base/file.h"
#include "lang/pickle/opcodes.h"
#include "lang/pickle/pickle.h"
#include "lang/pickle/sequence.h"
#include "lang/pickle/state.h"
#include "lang/pickle/unpack.h"

enum { HANDWRITTEN_OPCODES_MAX = 64 };

/* A pickler stores each global in the memo at once. Such a pickle expects its classes to take
 * whatever it gives them, where a hand-written one is meant for a class with no abilities. */
static bool made_by_pickler(const GString *text) {
    unsigned count = 0;
    bool after_global = false;
    EACH_INSTRUCTION(in, text) {
        if (after_global && in.opcode->meaning == AS_PUT) return true;
        if (++count > HANDWRITTEN_OPCODES_MAX) return true;
        if (in.code == OP_STOP || !in.opcode->name) break;
        after_global = in.code == OP_GLOBAL || in.code == OP_STACK_GLOBAL;
    }
    return false;
}

static bool has_legacy_strings(const GString *text) {
    EACH_INSTRUCTION(in, text) {
        if (in.opcode->meaning == AS_STRING) return true;
    }
    return false;
}

/* A finding's cases are read as they were found, with no advice to try another encoding. */
static bool add_recorded_settings(const char *path, const GString *text, CaseSettings *recorded) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *record = g_build_filename(folder, "finding.json", NULL);
    bool original = g_str_equal(name, "original.pkl");
    if (!original && !g_str_equal(name, "case.pkl")) return false;
    g_autoptr(json_t) finding = json_load_file(record, 0, NULL);
    const char *settings = json_text_at(finding, original ? "original_settings" : "settings");
    if (!finding || !g_regex_match_simple("^[\\w=,. -]*\\z", settings, 0, 0)) return false;
    case_settings_parse(recorded, settings);
    if (!recorded->encoding && has_legacy_strings(text)) recorded->encoding = "ASCII";
    return true;
}

static void add_settings(const Settings *settings, Case *test) {
    test->settings.encoding = settings->encoding;
    test->settings.buffers = settings->buffers ? g_strconcat(settings->buffers, ",", NULL) : NULL;
    test->settings.open_classes = made_by_pickler(test->text);
}

typedef struct {
    const Settings *settings;
    const char *path;
    GPtrArray *cases, *names;
} PickleFile;

/* Takes `name` and `text`. */
static Case *add_case(const PickleFile *file, char *name, GString *text) {
    Case *test = case_new();
    g_string_free(test->text, TRUE);
    test->text = text;
    test->foreign = true;
    g_ptr_array_add(file->cases, test);
    g_ptr_array_add(file->names, name);
    return test;
}

/* A scanner has to find its own way from one pickle to the next. */
static void add_whole(const PickleFile *file, const char *name, const GString *stream) {
    size_t first = pickle_end(stream->str, stream->len, 0);
    if (!first || pickle_end(stream->str, stream->len, first) <= first + 1) return;
    add_settings(file->settings, add_case(file, g_strdup_printf("%s, as a whole", name),
                                          g_string_new_len(stream->str, (gssize)stream->len)));
}

static bool add_pickles(void *context, const char *name, GString *stream, GError **error) {
    const PickleFile *file = context;
    const Settings *settings = file->settings;
    g_auto(CaseSettings) recorded = {0};
    if (!settings->encoding && !settings->buffers &&
        add_recorded_settings(file->path, stream, &recorded)) {
        case_settings_copy(&add_case(file, g_strdup(name), stream)->settings, &recorded);
        return true;
    }
    if (settings->has_scanner) add_whole(file, name, stream);
    g_autoptr(GPtrArray) pickles = sequence_split(stream, PICKLES_MAX + 1);
    if (file->cases->len + pickles->len > PICKLES_MAX)
        return error_set(error, "%s has more pickles than the limit of %d", file->path,
                         PICKLES_MAX);
    for (guint i = 0; i < pickles->len; i++) {
        char *own =
            pickles->len > 1 ? g_strdup_printf("%s, pickle %u", name, i + 1) : g_strdup(name);
        add_settings(settings, add_case(file, own, pickles->pdata[i]));
    }
    g_ptr_array_set_free_func(pickles, NULL);
    return true;
}

bool pickle_read(const Panel *panel, const char *path, GPtrArray *cases, GPtrArray *names,
                 GError **error) {
    PickleFile file = {panel_settings(panel), path, cases, names};
    return unpack_file(path, add_pickles, &file, error);
}

bool pickle_recognizes(const char *path) {
    return unpack_file(path, NULL, NULL, NULL);
}
