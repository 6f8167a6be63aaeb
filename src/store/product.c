#include "store/product.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"

/* GKeyFile takes neither "key: value" nor ";" comments, and its errors quote the line, which may
 * hold a token. */
json_t *product_read_settings(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    if (!text) return NULL;
    g_autoptr(json_t) settings = json_object();
    json_t *section = NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]), *divider = strpbrk(line, "=:");
        if (!*line || *line == '#' || *line == ';') continue;
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            section = json_object();
            json_object_setn_new_nocheck(settings, line + 1, strlen(line) - 2, section);
        } else if (section && divider) {
            *divider = '\0';
            json_object_set_new(section, g_strchomp(line),
                                json_of_text(g_strchug(divider + 1), -1));
        } else {
            error_set(error, "%s, line %d: expected [Main] and then lines of 'key = value'", path,
                      i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&settings);
}

static const json_t *side_at_fault(const Finding *finding) {
    const json_t *outcomes = json_object_get(finding->details, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        if (!json_is_true(json_object_get(json_array_get(outcomes, i), "expected")))
            return json_array_get(outcomes, i);
    return json_array_get(outcomes, 0);
}

static const json_t *command_of(const Finding *finding, const json_t *side) {
    const json_t *own = json_object_get(side, "command");
    return json_is_array(own) ? own
                              : json_array_get(json_object_get(finding->details, "commands"), 0);
}

static void set_name(json_t *product, const json_t *main, const char *key, const char *otherwise) {
    const char *given = json_text_at(main, key);
    g_autofree char *name = g_ascii_strdown(*given ? given : otherwise, -1);
    json_object_set_new(product, key, json_of_text(name, -1));
}

json_t *product_of(const Finding *finding) {
    const json_t *side = side_at_fault(finding);
    g_auto(GStrv) command = json_to_words(command_of(finding, side));
    const char *program = command[0] ? command[0] : finding->language;
    g_autofree char *path = g_strconcat(program, ".fuzzmanagerconf", NULL);
    g_autofree char *name = g_path_get_basename(program);
    g_autoptr(json_t) settings = product_read_settings(path, NULL);
    const json_t *main = json_object_get(settings, "Main");
    json_t *metadata = json_object_get(settings, "Metadata");
    struct utsname machine;
    uname(&machine);

    json_t *product = json_object();
    set_name(product, main, "product", name);
    set_name(product, main, "platform", g_strdelimit(machine.machine, "_", '-'));
    set_name(product, main, "os", "linux");
    const char *version = json_text_at(main, "product_version");
    json_object_set_new(product, "product_version",
                        json_string(*version ? version : json_text_at(side, "version")));
    json_object_set_new(product, "args", json_of_words(command[0] ? command + 1 : command));
    json_object_set_new(product, "metadata", metadata ? json_incref(metadata) : json_object());
    return product;
}
