#include "coverage/binary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "coverage/tool.h"
#include "target/scratch.h"

/* A line of `nm --portability`: name, type, address, and perhaps size. */
static void read_symbol(Binary *binary, const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, " ", 4);
    if (g_strv_length(fields) < 4) return;
    guint64 address = strtoull(fields[2], NULL, 16), size = strtoull(fields[3], NULL, 16);
    if (g_str_equal(fields[0], "__start___sancov_guards")) binary->guards.start = address;
    if (g_str_equal(fields[0], "__stop___sancov_guards")) binary->guards.end = address;
    if (g_str_equal(fields[0], "__ehdr_start")) binary->base = address;
    if (size && strchr("tTwW", *fields[1]))
        g_array_append_vals(binary->functions, &(AddressRange){address, address + size}, 1);
}

bool binary_open(Binary *binary, const char *path, GError **error) {
    *binary = (Binary){path, g_array_new(FALSE, FALSE, sizeof(AddressRange))};
    char *words[] = {"nm", "--portability", "--defined-only", "--numeric-sort", (char *)path, NULL};
    g_autoptr(GString) symbols = tool_output(words, error);
    if (!symbols) return false;
    for (char *rest = symbols->str, *line; (line = strsep(&rest, "\n"));) read_symbol(binary, line);
    return binary->functions->len ||
           error_set(error, "%s has no symbols; build it with -g, and do not strip it", path);
}

void binary_clear(Binary *binary) {
    g_clear_pointer(&binary->functions, g_array_unref);
}

static int compare_to_range(const void *address, const void *range) {
    guint64 at = *(const guint64 *)address;
    return (at >= ((const AddressRange *)range)->end) - (at < ((const AddressRange *)range)->start);
}

const AddressRange *binary_function_at(const Binary *binary, guint64 address) {
    return bsearch(&address, binary->functions->data, binary->functions->len, sizeof(AddressRange),
                   compare_to_range);
}

/* "jsarray.c    12    0x47a9    x" */
static void read_row(char *line, GArray *rows) {
    char *address = g_strrstr(line, " 0x");
    if (!address) return;
    *address = '\0';
    char *number = strrchr(g_strchomp(line), ' ');
    if (!number) return;
    *number = '\0';
    g_autofree char *name = g_path_get_basename(g_strchomp(line));
    Location row = {strtoull(address + 1, NULL, 16), text_intern(name),
                    .line = strtoul(number + 1, NULL, 10)};
    if (row.line) g_array_append_val(rows, row);
}

/* The whole table of a large engine would take gigabytes. */
GArray *binary_line_table(const Binary *binary, char *const *names, GError **error) {
    char *script = "p=$1; shift; readelf --wide --debug-dump=decodedline \"$p\" | "
                   "grep -aF \"$@\" || test $? = 1";
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "sh", "-c", script, "sh", binary->path, NULL);
    for (; *names; names++) g_strv_builder_add_many(command, "-e", *names, NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_autoptr(GString) table = tool_output(words, error);
    if (!table) return NULL;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Location));
    for (char *rest = table->str, *line; (line = strsep(&rest, "\n"));) read_row(line, rows);
    return rows;
}

/* Each address is followed by two lines for each frame: "function", "file:12 (discriminator 1)". */
static GArray *read_locations(char *text) {
    GArray *locations = g_array_new(FALSE, FALSE, sizeof(Location));
    guint64 address = 0;
    for (char *line; (line = strsep(&text, "\n")) && text;) {
        if (g_str_has_prefix(line, "0x")) {
            address = strtoull(line, NULL, 16);
            continue;
        }
        char *place = strsep(&text, "\n"), *colon = strrchr(place, ':');
        if (!colon) continue;
        *colon = '\0';
        g_autofree char *file = g_canonicalize_filename(place, "/");
        Location location = {address, text_intern(file), text_intern(line),
                             strtoul(colon + 1, NULL, 10)};
        if (location.line) g_array_append_val(locations, location);
    }
    return locations;
}

GArray *binary_locate(const Binary *binary, const GArray *addresses, GError **error) {
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < addresses->len; i++)
        g_string_append_printf(list, "%" PRIx64 "\n", g_array_index(addresses, guint64, i));
    g_autofree char *folder = scratch_folder(error);
    g_autofree char *from_file = folder ? g_strconcat("@", folder, "/addresses", NULL) : NULL;
    if (!folder || !scratch_write(from_file + 1, list->str, list->len, error)) return NULL;
    /* binutils 2.40 misnames the first file with code in a unit, if that is an included one. */
    g_autofree char *preferred = g_find_program_in_path("llvm-addr2line");
    char *tool = preferred ? preferred : "addr2line";
    char *words[] = {tool, "-a", "-f", "-i", "-C", "-e", (char *)binary->path, from_file, NULL};
    g_autoptr(GString) text = tool_output(words, error);
    return text ? read_locations(text->str) : NULL;
}
