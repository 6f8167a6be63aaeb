/* The line table says which functions to look at. Only those are disassembled, and have each
 * instruction located, since doing so for a whole engine would take minutes. */
#include "coverage/code_map.h"

#include <string.h>

#include "base/text.h"

/* Starting objdump costs about as much as disassembling so many bytes. */
enum { GAP_MOST = 64 << 10 };

static int by_file_and_line(const void *one, const void *other) {
    const Location *left = one, *right = other;
    if (left->file != right->file) return strcmp(left->file, right->file);
    return (left->line > right->line) - (left->line < right->line);
}

static const Location *first_from(const GArray *locations, const char *file, unsigned line) {
    const Location *first = (const Location *)locations->data,
                   sought = {.file = file, .line = line};
    for (guint count = locations->len; count;) {
        guint half = count / 2;
        bool is_later = by_file_and_line(first + half, &sought) < 0;
        first += is_later ? half + 1 : 0;
        count = is_later ? count - half - 1 : half;
    }
    return first;
}

Surroundings locations_around(const GArray *locations, SourceLine first, unsigned count) {
    const Location *all = (const Location *)locations->data;
    Surroundings found = {{first_from(locations, first.file, first.line),
                           first_from(locations, first.file, first.line + count)}};
    if (found.within.first != all && found.within.first[-1].file == first.file)
        found.before = found.within.first - 1;
    if (found.within.end - all < locations->len && found.within.end->file == first.file)
        found.after = found.within.end;
    return found;
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? text_intern(slash + 1) : path;
}

static GArray *read_rows(const Binary *binary, const GArray *places, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < places->len; i++)
        g_hash_table_add(names, (char *)base_name(g_array_index(places, SourceLine, i).file));
    g_autofree char **list = (char **)g_hash_table_get_keys_as_array(names, NULL);
    GArray *rows = binary_line_table(binary, list, error);
    if (rows) g_array_sort(rows, by_file_and_line);
    return rows;
}

static void want_functions(const Binary *binary, const GArray *rows, SourceLine place,
                           unsigned count, bool *wanted) {
    place.file = base_name(place.file);
    Surroundings edit = locations_around(rows, place, count);
    unsigned first = edit.before ? edit.before->line : place.line;
    unsigned end = edit.after ? edit.after->line + 1 : place.line + count;
    Locations all = locations_around(rows, (SourceLine){place.file, first}, end - first).within;
    for (const Location *row = all.first; row < all.end; row++) {
        const AddressRange *function = binary_function_at(binary, row->address);
        if (function) wanted[function - (const AddressRange *)binary->functions->data] = true;
    }
}

static GArray *functions_around(const Binary *binary, const GArray *edits, const GArray *places,
                                GError **error) {
    g_autoptr(GArray) rows = read_rows(binary, places, error);
    if (!rows) return NULL;
    g_autofree bool *wanted = g_new0(bool, binary->functions->len);
    for (guint i = 0; i < edits->len; i++)
        want_functions(binary, rows, g_array_index(places, SourceLine, i),
                       g_array_index(edits, FileChange, i).count, wanted);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(AddressRange));
    for (guint i = 0; i < binary->functions->len; i++)
        if (wanted[i])
            g_array_append_vals(functions, &g_array_index(binary->functions, AddressRange, i), 1);
    return functions;
}

static void witness_function(CodeMap *map, const GArray *code, AddressRange function) {
    const MachineInstruction *first = (const MachineInstruction *)code->data,
                             *last = first + code->len, *end;
    while (first < last && first->address < function.start) first++;
    for (end = first; end < last && end->address < function.end;) end++;
    witnesses_find(first, end - first, map->witnesses);
}

static bool witness_functions(CodeMap *map, const Binary *binary, guint32 edge_count,
                              const GArray *functions, GError **error) {
    const AddressRange *function = (const AddressRange *)functions->data;
    for (guint first = 0, end; first < functions->len; first = end) {
        for (end = first + 1; end < functions->len; end++)
            if (function[end].start > function[end - 1].end + GAP_MOST) break;
        AddressRange all = {function[first].start, function[end - 1].end};
        g_autoptr(GArray) code = disassemble(binary, all, edge_count, error);
        if (!code) return false;
        for (guint i = first; i < end; i++) witness_function(map, code, function[i]);
    }
    return true;
}

static void list_address(void *address, G_GNUC_UNUSED void *edges, void *addresses) {
    g_array_append_vals(addresses, &(guint64){GPOINTER_TO_SIZE(address)}, 1);
}

/* The longest end of a path that is one of the files, or NULL. */
static const char *file_at_end(const char *path, GHashTable *files) {
    const char *file = g_hash_table_lookup(files, path);
    while (!file && (path = strchr(path, '/'))) file = g_hash_table_lookup(files, ++path);
    return file;
}

static bool locate(CodeMap *map, const Binary *binary, const GArray *places, GError **error) {
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_hash_table_foreach(map->witnesses, list_address, addresses);
    g_autoptr(GArray) all = binary_locate(binary, addresses, error);
    if (!all) return false;
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < places->len; i++)
        g_hash_table_add(files, (char *)g_array_index(places, SourceLine, i).file);
    for (guint i = 0; i < all->len; i++) {
        Location location = g_array_index(all, Location, i);
        if ((location.file = file_at_end(location.file, files)))
            g_array_append_val(map->locations, location);
    }
    g_array_sort(map->locations, by_file_and_line);
    return true;
}

bool code_map_open(CodeMap *map, const char *program, guint32 edge_count, const GArray *edits,
                   const GArray *places, GError **error) {
    *map = (CodeMap){g_array_new(FALSE, FALSE, sizeof(Location)),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_auto(Binary) binary = {0};
    if (!binary_open(&binary, program, error)) return false;
    g_autoptr(GArray) functions = functions_around(&binary, edits, places, error);
    if (!functions || !witness_functions(map, &binary, edge_count, functions, error)) return false;
    if (functions->len && !g_hash_table_size(map->witnesses))
        return error_set(error,
                         "the changed code in %s counts no edges that can be placed; build it with "
                         "-fsanitize-coverage or afl-clang-fast",
                         program);
    return locate(map, &binary, places, error);
}

void code_map_clear(CodeMap *map) {
    g_clear_pointer(&map->locations, g_array_unref);
    g_clear_pointer(&map->witnesses, g_hash_table_unref);
}
