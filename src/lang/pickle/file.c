/* A user's own file: a pickle, several in a row, or a zip archive with some in it. */
#include "base/file.h"
#include "base/words.h"
#include "lang/pickle/opcodes.h"
#include "lang/pickle/reading.h"
#include "lang/pickle/state.h"
#include "target/scratch.h"

enum { PICKLES_MAX = 32, HANDWRITTEN_OPCODES_MAX = 64, UNZIP_TIMEOUT = 120 * G_USEC_PER_SEC };

static const struct {
    const char *magic, *what;
} other_formats[] = {
    {"\x1f\x8b", "compressed with gzip; unpack it first"},
    {"BZh", "compressed with bzip2; unpack it first"},
    {"\3757zXZ", "compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    {"\x04\x22\x4d\x18", "compressed with lz4; unpack it first"},
    {"\x78\x5e", "compressed with zlib, as joblib does; unpack it first"},
    {"\x78\x9c", "compressed with zlib, as joblib does; unpack it first"},
    {"\x93NUMPY", "a NumPy array file, not a pickle"},
    {"\x89HDF", "an HDF5 file, not a pickle"},
    {"GGUF", "a GGUF model, not a pickle"},
    {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
};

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

/* A finding's cases are read as they were found. */
static bool add_recorded_settings(const char *path, GString *words) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *record = g_build_filename(folder, "finding.json", NULL);
    bool original = g_str_equal(name, "original.pkl");
    if (!original && !g_str_equal(name, "case.pkl")) return false;
    g_autoptr(json_t) finding = json_load_file(record, 0, NULL);
    const char *settings = json_text_at(finding, original ? "original_settings" : "settings");
    if (!finding || !g_regex_match_simple("^[\\w=,. -]*\\z", settings, 0, 0)) return false;
    g_string_assign(words, settings);
    return true;
}

static void add_case(const Panel *panel, const char *path, char *name, GString *text,
                     GPtrArray *cases, GPtrArray *names) {
    const Settings *settings = panel_settings(panel);
    Case *test = case_new();
    g_string_free(test->text, TRUE);
    test->text = text;
    test->foreign = true;
    g_ptr_array_add(cases, test);
    g_ptr_array_add(names, name);
    if (!settings->encoding && !settings->buffers && add_recorded_settings(path, test->settings))
        return;
    if (settings->encoding) settings_add_word(test->settings, "encoding", settings->encoding);
    if (settings->buffers) {
        settings_add_word(test->settings, "buffers", settings->buffers);
        g_string_append_c(test->settings, ',');
    }
    if (made_by_pickler(text)) settings_add_word(test->settings, "classes", "open");
}

/* Where a whole pickle that starts at `start` with PROTO ends, frames and all; else 0. */
static size_t end_of_pickle(const GString *file, size_t start) {
    uint64_t framed = 0;
    Instruction in = {.end = start};
    if (start + 2 > file->len || (uint8_t)file->str[start] != OP_PROTO) return 0;
    while (instruction_next(&in, file->str, file->len) && in.opcode->name && in.code != OP_STOP)
        if (in.code == OP_FRAME) framed = in.end + little_endian_read(file->str + in.data, in.size);
    return in.code == OP_STOP && framed <= in.end ? in.end : 0;
}

/* Older PyTorch files are five pickles and then raw data. Takes `file`. */
static void add_pickles(const Panel *panel, const char *path, GString *file, GPtrArray *cases,
                        GPtrArray *names) {
    size_t start = 0, end = end_of_pickle(file, 0), next;
    unsigned count = 0;
    for (; end && (next = end_of_pickle(file, end)) && count + 1 < PICKLES_MAX;
         start = end, end = next)
        add_case(panel, path, g_strdup_printf("%s, pickle %u", path, ++count),
                 g_string_new_len(file->str + start, (gssize)(end - start)), cases, names);
    const char *rest = end && end_of_pickle(file, end) ? " (later ones are not checked)" : "";
    char *name = count ? g_strdup_printf("%s, pickle %u%s", path, count + 1, rest) : g_strdup(path);
    add_case(panel, path, name, g_string_erase(file, 0, (gssize)start), cases, names);
}

static bool add_archive(const Panel *panel, const char *path, GPtrArray *cases, GPtrArray *names,
                        GError **error) {
    const Implementation *python = panel->implementations->pdata[0];
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *limit = g_strdup_printf("%zu", panel->language->file_limit);
    char *script = (char *)scratch_asset("drivers/python/unzip.py", error);
    if (!script) return false;
    g_auto(GStrv) words =
        words_join(python->launcher, (char *[]){"-S", script, absolute, limit, NULL});
    Limits limits = {UNZIP_TIMEOUT, .output = 2 * panel->language->file_limit,
                     .confined = panel->limits.confined};
    g_auto(Outcome) outcome = outcome_blank();
    if (!process_run(&(Launch){words, python->environment}, &limits, &outcome, error)) return false;
    if (outcome.end != END_CLEAN)
        return error_set(error, "%s is a zip archive that cannot be read: %s", path,
                         g_strchomp(outcome.log->str));
    if (!outcome.output->len)
        return error_set(error, "%s is a zip archive with no .pkl or .pickle file in it", path);
    for (char *at = outcome.output->str; at < outcome.output->str + outcome.output->len;) {
        size_t size = g_ascii_strtoull(at, &at, 10);
        char *data = (char *)rawmemchr(at, '\n') + 1;
        add_case(panel, path, g_strdup_printf("%s:%.*s", path, (int)(data - at - 2), at + 1),
                 g_string_new_len(data, (gssize)size), cases, names);
        at = data + size;
    }
    return true;
}

bool pickle_read(const Panel *panel, const char *path, GPtrArray *cases, GPtrArray *names,
                 GError **error) {
    char head[32] = "";
    FILE *file = fopen(path, "rb"); /* an archive can be far larger than the pickles in it */
    size_t size = file ? fread(head, 1, sizeof head - 1, file) : 0;
    if (file) fclose(file);
    if (g_str_has_prefix(head, "PK\3\4") || g_str_has_prefix(head, "PK\5\6"))
        return add_archive(panel, path, cases, names, error);
    for (size_t i = 0; i < G_N_ELEMENTS(other_formats); i++)
        if (g_str_has_prefix(head, other_formats[i].magic))
            return error_set(error, "%s is %s", path, other_formats[i].what);
    if (size > 10 && !head[7] && g_str_has_prefix(head + 8, "{\""))
        return error_set(error, "%s is a safetensors file, which holds no pickle", path);
    GString *text = file_read(path, panel->language->file_limit, error);
    if (text) add_pickles(panel, path, text, cases, names);
    return text;
}
