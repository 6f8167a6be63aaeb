#include "history/recipe.h"

#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/words.h"

#define VARIANT "variant "

/* In the order of detection: the particular before the general. */
static const char *const built_in[] = {"spidermonkey", "javascriptcore", "d8",       "cpython",
                                       "cmake",        "make",           "prebuilt", NULL};

void recipe_free(Recipe *recipe) {
    if (!recipe) return;
    g_free(recipe->name);
    g_key_file_unref(recipe->keys);
    g_free(recipe);
}

static char *value_of(GKeyFile *keys, const char *group, const char *key) {
    char *value = g_key_file_get_value(keys, group, key, NULL);
    return value ? g_strchomp(value) : NULL;
}

static GStrv keys_of(GKeyFile *keys, const char *group) {
    GStrv names = g_key_file_get_keys(keys, group, NULL, NULL);
    return names ? names : g_new0(char *, 1);
}

static GStrv split_list(const char *text) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part)) g_strv_builder_add(items, *part);
    return g_strv_builder_end(items);
}

static bool is_variable(const char *key) {
    return !key[strspn(key, G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

/* A misspelt key would otherwise give a build that silently lacks something. */
static bool is_known(const char *group, const char *key) {
    static const char *const settings[] = {"base",   "detect",  "default", "keep",
                                           "broken", "program", "target",  NULL};
    static const char *const overrides[] = {"excludes", "chance",  "program",
                                            "target",   "runtime", NULL};
    if (g_str_equal(group, "recipe")) return is_variable(key) || g_strv_contains(settings, key);
    if (g_str_has_prefix(group, VARIANT))
        return is_variable(key) || g_strv_contains(overrides, key);
    return g_str_equal(group, "steps");
}

/* Steps are replaced as a whole, and everything else key by key. */
static bool overlay(GKeyFile *keys, GKeyFile *own, GError **error) {
    if (g_key_file_has_group(own, "steps")) g_key_file_remove_group(keys, "steps", NULL);
    g_auto(GStrv) groups = g_key_file_get_groups(own, NULL);
    for (char **group = groups; *group; group++) {
        if (g_str_has_prefix(*group, VARIANT) && !g_key_file_has_group(keys, *group))
            g_key_file_set_value(keys, *group, "chance", "50");
        g_auto(GStrv) names = keys_of(own, *group);
        for (char **name = names; *name; name++) {
            if (!is_known(*group, *name))
                return error_set(error, "[%s] cannot have the key '%s'", *group, *name);
            g_autofree char *value = value_of(own, *group, *name);
            g_key_file_set_value(keys, *group, *name, value);
        }
    }
    return true;
}

static const char *built_in_text(const char *name) {
    g_autofree char *path = g_strdup_printf("recipes/%s.ini", name);
    const Asset *asset = asset_find(path);
    return asset ? asset->text : NULL;
}

static bool read_into(GKeyFile *keys, const char *text, GError **error) {
    g_autoptr(GKeyFile) own = g_key_file_new();
    if (!g_key_file_load_from_data(own, text, (gsize)-1, G_KEY_FILE_NONE, error)) return false;
    g_autofree char *base = value_of(own, "recipe", "base");
    if (base && !built_in_text(base)) return error_set(error, "its base '%s' is unknown", base);
    return (!base || read_into(keys, built_in_text(base), error)) && overlay(keys, own, error);
}

static char *read_text(const char *name, GError **error) {
    if (built_in_text(name)) return g_strdup(built_in_text(name));
    if (g_file_test(name, G_FILE_TEST_EXISTS)) return file_read_text(name, error);
    g_autofree char *known = g_strjoinv(", ", (char **)built_in);
    error_set(error, "there is no recipe '%s'; give a file, or one of %s", name, known);
    return NULL;
}

Recipe *recipe_load(const char *name, GError **error) {
    g_autofree char *text = read_text(name, error);
    if (!text) return NULL;
    g_autoptr(Recipe) recipe = g_new(Recipe, 1);
    *recipe = (Recipe){g_path_get_basename(name), g_key_file_new()};
    if (g_str_has_suffix(recipe->name, ".ini")) *strrchr(recipe->name, '.') = '\0';
    if (read_into(recipe->keys, text, error)) return g_steal_pointer(&recipe);
    g_prefix_error(error, "cannot use the recipe %s: ", name);
    return NULL;
}

Recipe *recipe_detect(const Source *source, const char *id, GError **error) {
    for (const char *const *name = built_in; *name; name++) {
        g_autoptr(Recipe) recipe = recipe_load(*name, error);
        if (!recipe) return NULL;
        g_auto(GStrv) signs = recipe_list(recipe, "detect");
        for (char **sign = signs; *sign; sign++)
            if (source_has_file(source, id, *sign)) return g_steal_pointer(&recipe);
    }
    error_set(error, "%s has no Makefile or CMakeLists.txt at its top; give a --recipe",
              source->name);
    return NULL;
}

static GStrv variant_names(const Recipe *recipe) {
    g_auto(GStrv) groups = g_key_file_get_groups(recipe->keys, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **group = groups; *group; group++)
        if (g_str_has_prefix(*group, VARIANT)) g_strv_builder_add(names, *group + strlen(VARIANT));
    return g_strv_builder_end(names);
}

static char *variant_value(const Recipe *recipe, const char *name, const char *key) {
    g_autofree char *group = g_strconcat(VARIANT, name, NULL);
    return value_of(recipe->keys, group, key);
}

static bool has(char *const *list, const char *name) {
    return words_contain(list, name);
}

static bool go_together(const Recipe *recipe, char *const *names, GError **error) {
    for (char *const *name = names; *name; name++) {
        g_autofree char *text = variant_value(recipe, *name, "excludes");
        g_auto(GStrv) excluded = split_list(text);
        for (char **other = excluded; *other; other++)
            if (has(names, *other))
                return error_set(error, "the variants %s and %s do not go together; choose one",
                                 *name, *other);
    }
    return true;
}

char *recipe_variant(const Recipe *recipe, const char *names, GError **error) {
    g_autofree char *usual = value_of(recipe->keys, "recipe", "default");
    g_auto(GStrv) wanted = split_list(names ? names : usual);
    g_auto(GStrv) known = variant_names(recipe);
    for (char **name = wanted; *name; name++) {
        if (has(known, *name)) continue;
        g_autofree char *list = g_strjoinv(", ", known);
        error_set(error, "the recipe %s has no variant '%s'; it has %s", recipe->name, *name,
                  *list ? list : "none");
        return NULL;
    }
    if (!go_together(recipe, wanted, error)) return NULL;
    GString *variant = g_string_new("");
    for (char **name = known; *name; name++)
        if (has(wanted, *name))
            g_string_append_printf(variant, "%s%s", variant->len ? "," : "", *name);
    return g_string_free(variant, FALSE);
}

char *recipe_random_variant(const Recipe *recipe, Rng *rng) {
    g_auto(GStrv) known = variant_names(recipe);
    g_autofree char **chosen = g_new0(char *, g_strv_length(known) + 1);
    size_t count = 0;
    for (char **name = known; *name; name++) {
        g_autofree char *percent = variant_value(recipe, *name, "chance");
        if (rng_below(rng, 100) >= g_ascii_strtod(percent, NULL)) continue;
        chosen[count++] = *name;
        if (!go_together(recipe, chosen, NULL)) chosen[--count] = NULL;
    }
    return g_strjoinv(",", chosen);
}

char *recipe_setting(const Recipe *recipe, const char *variant, const char *key) {
    g_auto(GStrv) names = split_list(variant);
    for (guint i = g_strv_length(names); i-- > 0;) {
        char *value = variant_value(recipe, names[i], key);
        if (value) return value;
    }
    return value_of(recipe->keys, "recipe", key);
}

GStrv recipe_list(const Recipe *recipe, const char *key) {
    g_autofree char *text = value_of(recipe->keys, "recipe", key);
    return split_list(text);
}

/* A variable whose name ends in FLAGS gathers its values; any other takes the last. */
static GStrv set_variables(GStrv environment, GKeyFile *keys, const char *group) {
    g_auto(GStrv) names = keys_of(keys, group);
    for (char **name = names; *name; name++) {
        if (!is_variable(*name)) continue;
        g_autofree char *value = value_of(keys, group, *name);
        const char *before = g_environ_getenv(environment, *name);
        bool gathers = g_str_has_suffix(*name, "FLAGS") && before && *before;
        g_autofree char *all = gathers ? g_strjoin(" ", before, value, NULL) : g_strdup(value);
        environment = g_environ_setenv(environment, *name, all, TRUE);
    }
    return environment;
}

GStrv recipe_environment(const Recipe *recipe, const char *variant) {
    GStrv environment = set_variables(g_new0(char *, 1), recipe->keys, "recipe");
    g_auto(GStrv) names = split_list(variant);
    for (char **name = names; *name; name++) {
        g_autofree char *group = g_strconcat(VARIANT, *name, NULL);
        environment = set_variables(environment, recipe->keys, group);
    }
    return environment;
}

GStrv recipe_steps(const Recipe *recipe) {
    return keys_of(recipe->keys, "steps");
}

char *recipe_step(const Recipe *recipe, const char *name) {
    return value_of(recipe->keys, "steps", name);
}
