/* Reads tests, and the conventions by which they name what they need: test262's front matter,
 * the |jit-test| line and load() calls of SpiderMonkey's jit-test, and the shell.js files of its
 * jstests. */
#include "lang/js/gen/seeds/seeds.h"

#include "base/file.h"
#include "base/text.h"
#include "lang/js/syntax/token.h"

enum { FILE_MAX = 256 << 10 };

static void helper_free(void *data) {
    Helper *helper = data;
    g_string_free(helper->text, true);
    g_ptr_array_unref(helper->needs);
    g_free(helper);
}

static void seed_clear(void *data) {
    Seed *seed = data;
    g_free(seed->path);
    g_bytes_unref(seed->text);
    g_ptr_array_unref(seed->needs);
}

JsSeeds *seeds_new(void) {
    JsSeeds *seeds = g_new(JsSeeds, 1);
    *seeds = (JsSeeds){g_array_new(false, false, sizeof(Seed)),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_ptr_array_new_with_free_func(helper_free)};
    g_array_set_clear_func(seeds->tests, seed_clear);
    return seeds;
}

void seeds_free(JsSeeds *seeds) {
    g_array_unref(seeds->tests);
    g_hash_table_unref(seeds->helpers);
    g_ptr_array_unref(seeds->loaded);
    g_free(seeds);
}

static GString *code_of(const char *bytes, size_t size) {
    g_autoptr(GString) valid = g_string_new(NULL);
    g_autofree char *mended = g_utf8_make_valid(size ? bytes : "", size);
    g_string_append(valid, mended + (g_str_has_prefix(mended, "\ufeff") ? strlen("\ufeff") : 0));
    if (strchr(valid->str, '\r')) g_string_replace(valid, "\r\n", "\n", 0);
    if (g_str_has_prefix(valid->str, "#!")) g_string_erase(valid, 0, strcspn(valid->str, "\n"));

    GString *code = g_string_sized_new(valid->len);
    g_autoptr(GArray) tokens = js_tokens(valid->str, valid->len);
    size_t done = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->kind == TOKEN_COMMENT) continue;
        if (code->len && token->start > done)
            g_string_append_c(code,
                              memchr(valid->str + done, '\n', token->start - done) ? '\n' : ' ');
        g_string_append_len(code, valid->str + token->start, token->end - token->start);
        done = token->end;
    }
    return code;
}

GString *seed_text(const Seed *seed) {
    size_t size = 0;
    if (seed->text) {
        const char *bytes = g_bytes_get_data(seed->text, &size);
        return code_of(bytes, size);
    }
    g_autoptr(GString) file = file_read(seed->path, FILE_MAX, NULL);
    return file ? code_of(file->str, file->len) : g_string_new(NULL);
}

static bool add_loaded(JsSeeds *seeds, GPtrArray *needs, const char *folder, const char *text);

/* The file `name` in this folder or the nearest one above it. */
static Helper *find_helper(JsSeeds *seeds, const char *folder, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    Helper *helper = NULL;
    if (g_hash_table_lookup_extended(seeds->helpers, path, NULL, (void **)&helper)) return helper;
    g_autofree char *above = g_path_get_dirname(folder);
    bool at_root = g_str_equal(above, folder);
    g_autoptr(GString) file = file_read(path, FILE_MAX, NULL);
    if (!file) {
        helper = at_root ? NULL : find_helper(seeds, above, name);
        g_hash_table_insert(seeds->helpers, g_strdup(path), helper);
        return helper;
    }
    helper = g_new(Helper, 1);
    *helper = (Helper){code_of(file->str, file->len), g_ptr_array_new()};
    g_ptr_array_add(seeds->loaded, helper);
    g_hash_table_insert(seeds->helpers, g_strdup(path), helper); /* before a circle comes back */
    Helper *outer =
        g_str_equal(name, "shell.js") && !at_root ? find_helper(seeds, above, name) : NULL;
    if (outer) g_ptr_array_add(helper->needs, outer);
    g_autofree char *own_folder = g_path_get_dirname(path);
    add_loaded(seeds, helper->needs, own_folder, helper->text->str);
    return helper;
}

static bool add_helper(JsSeeds *seeds, GPtrArray *needs, const char *folder, const char *prefix,
                       const char *name) {
    g_autofree char *relative = g_strconcat(prefix, name, NULL);
    if (g_path_is_absolute(relative) || !g_str_has_suffix(name, ".js")) return false;
    Helper *helper = find_helper(seeds, folder, relative);
    if (helper) g_ptr_array_add(needs, helper);
    return helper;
}

static GMatchInfo *first_match(GRegex **regex, const char *pattern, const char *text) {
    if (!*regex) *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    GMatchInfo *match;
    g_regex_match(*regex, text, 0, &match);
    return match;
}

/* jit-test looks for what is imported in its modules folder. A test may want it to be missing. */
static void add_imported(JsSeeds *seeds, GPtrArray *needs, const char *folder, const char *text) {
    static GRegex *regex;
    g_autoptr(GMatchInfo) match =
        first_match(&regex, "(?:from|import)[ (]*['\"]([\\w-]+\\.js)['\"]", text);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (add_helper(seeds, needs, folder, "modules/", name))
            ((Helper *)needs->pdata[needs->len - 1])->specifier = text_intern(name);
    }
}

/* False if a file is missing. */
static bool add_loaded(JsSeeds *seeds, GPtrArray *needs, const char *folder, const char *text) {
    static GRegex *regex;
    if (strstr(text, "import") || strstr(text, "export")) add_imported(seeds, needs, folder, text);
    if (!strstr(text, "load")) return true;
    bool found = true;
    g_autoptr(GMatchInfo) match =
        first_match(&regex,
                    "^[ \t]*load(?:RelativeToScript)? *\\( *(?:(libdir) *\\+|scriptdir *\\+)? *"
                    "['\"]([^'\"]+)['\"] *[,)]",
                    text);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *library = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        found &= add_helper(seeds, needs, folder, *library ? "lib/" : "", name);
    }
    return found;
}

/* The words of a field of the front matter, whether it is a list in brackets or in lines. */
static char **field_words(const char *matter, const char *name) {
    const char *start = strstr(matter, name), *end = start;
    if (!start) return g_new0(char *, 1);
    do end = strchrnul(end + 1, '\n');
    while (*end && g_ascii_isspace(end[1]));
    g_autofree char *field = g_strndup(start + strlen(name), end - start - strlen(name));
    return g_strsplit_set(field, " \t\r\n,[]", -1);
}

static bool has_word(char **words, const char *word) {
    return g_strv_contains((const char *const *)words, word);
}

/* Without test262's own harness folder, a shell.js may hold the same functions. */
static bool read_front_matter(JsSeeds *seeds, Seed *seed, const char *folder, const char *text) {
    const char *start = strstr(text, "/*---"), *end = start ? strstr(start, "---*/") : NULL;
    if (!end) return true;
    g_autofree char *matter = g_strndup(start, end - start);
    g_auto(GStrv) flags = field_words(matter, "\nflags:");
    g_auto(GStrv) negative = field_words(matter, "\nnegative:");
    g_auto(GStrv) includes = field_words(matter, "\nincludes:");
    seed->strict = has_word(flags, "onlyStrict");
    seed->module |= has_word(flags, "module");
    seed->invalid |= has_word(negative, "parse");
    bool found = true, has_shell = seed->needs->len;
    add_helper(seeds, seed->needs, folder, "harness/", "assert.js");
    for (char **name = includes; *name; name++)
        if (g_str_has_suffix(*name, ".js"))
            found &= add_helper(seeds, seed->needs, folder, "harness/", *name);
    return found || has_shell;
}

static void append_interned(const char **list, const char *separator, const char *item) {
    g_autofree char *joined = *list ? g_strconcat(*list, separator, item, NULL) : g_strdup(item);
    *list = text_intern(joined);
}

/* What follows `name` at the start of a directive, or NULL. */
static const char *value_of(const char *directive, const char *name) {
    if (!g_str_has_prefix(directive, name)) return NULL;
    return directive + strlen(name) + strspn(directive + strlen(name), " ");
}

/* False if the test is of no use: it is slow, or is meant to crash or to be stopped by a timer. */
static bool read_directive(JsSeeds *seeds, Seed *seed, const char *folder, const char *directive) {
    static const char *const useless[] = {"slow", "crash", "skip-if: true", NULL};
    const char *value;
    if ((value = value_of(directive, "include:")))
        return add_helper(seeds, seed->needs, folder, "lib/", value);
    if ((value = value_of(directive, "local-include:")))
        return add_helper(seeds, seed->needs, folder, "", value);
    if ((value = value_of(directive, "exitstatus:"))) return *value != '6';
    if ((value = value_of(directive, "error:"))) seed->invalid |= g_str_equal(value, "SyntaxError");
    if ((value = value_of(directive, "skip-if:"))) append_interned(&seed->condition, " || ", value);
    if ((value = value_of(directive, "test-also=")) || (value = value_of(directive, "test-join=")))
        append_interned(&seed->variants, "\n", value);
    if (g_str_has_prefix(directive, "--")) append_interned(&seed->flags, " ", directive);
    seed->module |= g_str_equal(directive, "module");
    return !g_strv_contains(useless, directive);
}

/* A first line such as `// |jit-test| module; include:a.js` or `// |reftest| error:SyntaxError`. */
static bool read_first_line(JsSeeds *seeds, Seed *seed, const char *folder, const char *text) {
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    const char *jit_test = strstr(line, "|jit-test|"), *reftest = strstr(line, "|reftest|");
    if (!jit_test && !reftest) return true;
    char *remark = strstr(line, jit_test ? "*/" : " -- ");
    if (remark) *remark = '\0';
    g_auto(GStrv) directives = jit_test ? g_strsplit(jit_test + strlen("|jit-test|"), ";", -1)
                                        : g_strsplit(reftest + strlen("|reftest|"), " ", -1);
    bool usable = true;
    for (char **directive = directives; *directive; directive++)
        usable &= read_directive(seeds, seed, folder, g_strstrip(*directive));
    return usable;
}

/* A jit-test folder may have a first line for all its tests. */
static bool read_directives(JsSeeds *seeds, Seed *seed, const char *folder) {
    g_autofree char *path = g_build_filename(folder, "directives.txt", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return true;
    g_autofree char *line = file_read_text(path, NULL);
    return !line || read_first_line(seeds, seed, folder, line);
}

static bool is_test(const char *path, const char *folder) {
    static const char *const others[] = {"/shell.js", "/browser.js", "/user.js", "_FIXTURE.js"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_str_has_suffix(path, others[i])) return false;
    g_autofree char *harness = g_build_filename(folder, "sta.js", NULL);
    bool in_harness =
        g_str_has_suffix(folder, "/harness") && g_file_test(harness, G_FILE_TEST_EXISTS);
    return !in_harness && !g_str_has_suffix(folder, "/jit-test/lib") &&
           !g_str_has_suffix(folder, "/jit-test/modules") &&
           (g_str_has_suffix(path, ".js") || g_str_has_suffix(path, ".mjs"));
}

/* test262 has some hundreds of tests that go through every code point, for seconds each. */
static bool is_exhaustive(const char *text) {
    return strstr(text, "buildString(") || strstr(text, "decimalToHexString.js");
}

static bool read_test(JsSeeds *seeds, Seed *seed) {
    g_autofree char *folder = g_path_get_dirname(seed->path);
    if (!is_test(seed->path, folder)) return false;
    g_autoptr(GString) file = file_read(seed->path, FILE_MAX, NULL);
    if (!file || !file->len || strlen(file->str) < file->len || is_exhaustive(file->str))
        return false;
    seed->module = g_str_has_suffix(seed->path, ".mjs");
    seed->size = file->len;
    add_helper(seeds, seed->needs, folder, "", "shell.js");
    if (seed_mentions(file->str, file->len, "from_prologue"))
        add_helper(seeds, seed->needs, folder, "lib/", "prologue.js");
    const char *text = file->str + (g_str_has_prefix(file->str, "\ufeff") ? strlen("\ufeff") : 0);
    return read_front_matter(seeds, seed, folder, text) && read_directives(seeds, seed, folder) &&
           read_first_line(seeds, seed, folder, text) &&
           add_loaded(seeds, seed->needs, folder, text);
}

bool seeds_add(JsSeeds *seeds, const char *path, GBytes *text) {
    Seed seed = {.needs = g_ptr_array_new()};
    if (text)
        seed.text = g_bytes_ref(text);
    else
        seed.path = g_canonicalize_filename(path, NULL);
    bool usable = text ? g_bytes_get_size(text) <= FILE_MAX : read_test(seeds, &seed);
    if (!usable) {
        seed_clear(&seed);
        return false;
    }
    g_array_append_val(seeds->tests, seed);
    seeds->menu = NULL;
    return true;
}
