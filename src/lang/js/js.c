/* The language itself: its options, what kind of case to make, and who runs it in what realm. */
#include "lang/js/js.h"

#include <string.h>

#include "base/enclosure.h"
#include "base/file.h"
#include "base/text.h"
#include "lang/js/compare/bound.h"
#include "lang/js/compare/compare.h"
#include "lang/js/engines/driver.h"
#include "lang/js/syntax/syntax.h"
#include "lang/js/syntax/token.h"
#include "lang/js/syntax/validity.h"

enum {
    FILE_LIMIT = 32 << 20,
    BOUNDED_STEPS = 20000, /* more than a generated case needs to get to its end */

    /* Where cases are compared, one in so many is still only run. Beside a case that has to be
     * optimized, that costs a tenth. */
    CRASH_CASES_AMONG_ENGINES = 5,
    CRASH_CASES_AMONG_TIERS = 2,
};

/* In a campaign, a side runs one case in so many. */
static const unsigned rarities[] = {
    [SIDE_MAIN] = 1,        [SIDE_INTERPRETER] = 1, [SIDE_TIER] = 24,
    [SIDE_UNCOLLECTED] = 3, [SIDE_FLAT] = 32,       [SIDE_NESTED] = 32};

static gboolean compare_jit, no_compare_jit, random_flags;
static char *flags_file, *without, *only, *focus, **rule_files;

static const GOptionEntry options[] = {
    {"compare-jit", 0, 0, G_OPTION_ARG_NONE, &compare_jit,
     "js: compare each tier with the interpreter (the default where there are tiers)"},
    {"no-compare-jit", 0, 0, G_OPTION_ARG_NONE, &no_compare_jit, "js: do not compare tiers"},
    {"random-flags", 0, 0, G_OPTION_ARG_NONE, &random_flags,
     "js: run with flags drawn from the engine's profile"},
    {"flags-file", 0, 0, G_OPTION_ARG_FILENAME, &flags_file,
     "js: draw random flags from this fuzz-flags.txt instead", "FILE"},
    {"without", 0, 0, G_OPTION_ARG_STRING, &without,
     "js: switch off these feature groups, such as wasm or regexp", "A,B"},
    {"only", 0, 0, G_OPTION_ARG_STRING, &only, "js: switch off all other feature groups", "A,B"},
    {"focus", 0, 0, G_OPTION_ARG_STRING, &focus,
     "js: put one of these feature groups or built-ins in most cases", "A,B"},
    {"rules", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rule_files,
     "js: add the rules in this file to the grammar; repeatable", "FILE"},
    {0}};

static bool open_panel(Panel *panel, GError **error) {
    if (compare_jit && no_compare_jit)
        return error_set(error, "--compare-jit and --no-compare-jit clash; leave one out");
    JsOptions wanted = {
        !no_compare_jit, compare_jit, random_flags || flags_file, flags_file, without, only, focus};
    return js_grammar_load(rule_files, error) && js_setup_open(panel, &wanted, error);
}

static void keep_to(const JsSetup *setup, const Engine *engine, Case *test) {
    guint index;
    if (setup->shared && g_ptr_array_find(setup->engines, engine, &index))
        test->settings.engine = index + 1;
}

static const Engine *kept_to(const JsSetup *setup, const Case *test) {
    unsigned number = test->settings.engine;
    return number && number <= setup->engines->len ? setup->engines->pdata[number - 1] : NULL;
}

/* Whether it was written for JS_AIM_ENGINES. */
static bool is_for_all(const JsSetup *setup, const Case *test) {
    return setup->shared && test->comparable && !kept_to(setup, test);
}

static const Engine *pick(Choices *choices, const GPtrArray *engines) {
    return engines->pdata[engines->len > 1 ? choice_below(choices, engines->len) : 0];
}

/* Engines with tiers are mature, so the more of them there are, the less is gained between them. */
static bool is_for_tiers(const JsSetup *setup, Choices *choices) {
    if (!setup->shared || !setup->kinships->len) return !setup->shared;
    return choice_chance(choices, setup->kinships->len == setup->engines->len ? 5 : 1, 10);
}

/* Tracing slows a case down, and may hide a crash, so one in four goes without. */
static JsAim aim_within(const JsSetup *setup, const Engine *engine, bool only_runs,
                        Choices *choices) {
    if (js_engine_has_tiers(engine)) return only_runs ? JS_AIM_CRASHES : JS_AIM_TIERS;
    if (!only_runs) return JS_AIM_BUILDS;
    bool has_kin = g_ptr_array_find(setup->kinships, engine, NULL);
    return has_kin && choice_chance(choices, 3, 4) ? JS_AIM_TRACES : JS_AIM_CRASHES;
}

static void generate(const Panel *panel, Choices *choices, Case *test) {
    const JsSetup *setup = panel->state;
    bool compares = js_setup_compares(setup);
    unsigned rarity = setup->shared ? CRASH_CASES_AMONG_ENGINES : CRASH_CASES_AMONG_TIERS;
    bool only_runs = !compares || choice_chance(choices, 1, rarity);
    if (!only_runs && !is_for_tiers(setup, choices)) {
        bool is_modern = setup->modern && choice_chance(choices, 1, 2);
        js_generate(is_modern ? setup->modern : setup->shared, JS_AIM_ENGINES, choices, test);
        test->settings.modern = is_modern;
        return;
    }
    bool any_engine = !compares || (only_runs && setup->shared);
    const Engine *engine = pick(choices, any_engine ? setup->engines : setup->kinships);
    JsAim aim = aim_within(setup, engine, only_runs, choices);
    js_generate(aim == JS_AIM_CRASHES ? js_engine_widest_dialect(engine) : engine->dialect, aim,
                choices, test);
    keep_to(setup, engine, test);
}

static bool add_seed(Panel *panel, const char *path, GBytes *text) {
    const JsSetup *setup = panel->state;
    bool usable = setup->shared && js_dialect_add_seed(setup->shared, path, text);
    if (setup->modern) js_dialect_add_seed(setup->modern, path, text);
    for (guint i = 0; i < setup->engines->len; i++) {
        const Engine *engine = setup->engines->pdata[i];
        usable |= js_dialect_add_seed(engine->dialect, path, text);
        if (engine->stress_dialect)
            usable |= js_dialect_add_seed(engine->stress_dialect, path, text);
    }
    return usable;
}

/* Whether one of its strings is the path of a file from its own folder, and not from ours. */
static bool looks_in_its_folder(const Case *test) {
    g_autofree char *folder = g_path_get_dirname(test->origin);
    g_autoptr(GArray) tokens = js_tokens(test->text->str, test->text->len);
    for (guint i = 0; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->kind != TOKEN_STRING || token->end - token->start <= 2) continue;
        g_autofree char *name =
            g_strndup(test->text->str + token->start + 1, token->end - token->start - 2);
        g_autofree char *beside = g_build_filename(folder, name, NULL);
        g_autofree char *required = g_strconcat(beside, ".js", NULL);
        bool is_there = g_file_test(beside, G_FILE_TEST_IS_REGULAR) ||
                        g_file_test(required, G_FILE_TEST_IS_REGULAR);
        if (is_there && !g_file_test(name, G_FILE_TEST_IS_REGULAR)) return true;
    }
    return false;
}

/* Whether it has `import` or `export` where only a module can. */
static bool has_module_syntax(const GString *text) {
    if (!text_mentions(text, "\\b(im|ex)port\\b")) return false;
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    return js_tree_is_module(tree);
}

static void note_origin(Case *test, const char *path) {
    const char *loading = "\\b(load|read|run|snarf|require)\\w*\\s*\\(|\\bimport\\b|\\bfrom\\s*[\"'"
                          "]|scriptPath|__dirname";
    g_autofree char *lowered = g_ascii_strdown(path, -1);
    g_autoptr(json_t) enclosed = enclosures_of(test->text->str, test->text->len);
    test->settings.module = g_str_has_suffix(lowered, ".mjs") || json_object_size(enclosed) ||
                            has_module_syntax(test->text);
    if (json_object_size(enclosed) || !text_mentions(test->text, loading)) return;
    test->origin = g_canonicalize_filename(path, NULL);
    if (looks_in_its_folder(test)) test->settings.in_its_folder = true;
}

static bool read_case(G_GNUC_UNUSED const Panel *panel, const char *path, GPtrArray *cases,
                      GPtrArray *names, GError **error) {
    g_autoptr(GString) text = file_read(path, FILE_LIMIT, error);
    if (!text) return false;
    if (g_str_has_prefix(text->str, "\xFF\xFE") || g_str_has_prefix(text->str, "\xFE\xFF"))
        return error_set(error, "%s is in UTF-16, which shells do not read; save it as UTF-8",
                         path);
    if (g_str_has_prefix(text->str, "\xEF\xBB\xBF")) g_string_erase(text, 0, 3);
    Case *test = case_new();
    g_string_append_len(test->text, text->str, (gssize)text->len);
    test->foreign = true;
    note_origin(test, path);
    g_ptr_array_add(cases, test);
    g_ptr_array_add(names, g_strdup(path));
    return true;
}

static bool is_stressed_by(const Panel *panel, int side, const Case *test, RequestKind kind) {
    if (test->comparable) return test->foreign;
    return kind != REQUEST_FUZZ ||
           side == js_stress_side_for(panel, js_side(panel, side)->engine, test);
}

static bool attends(const Panel *panel, const Implementation *implementation, const Case *test,
                    RequestKind kind) {
    const Side *side = js_side(panel, implementation->role);
    const Engine *kin = kept_to(panel->state, test);
    if (kin && !js_are_kin(kin, side->engine)) return false;
    if (side->engine->is_es5 && test->settings.modern) return false;
    if (side->kind == SIDE_STRESS) return is_stressed_by(panel, implementation->role, test, kind);
    if (side->before && test->foreign) return false; /* wrapping may change what it means */
    if (kind == REQUEST_FUZZ && side->kind > SIDE_INTERPRETER && is_for_all(panel->state, test))
        return false;
    guint lot =
        (g_string_hash(test->text) >> 4) + (side->kind == SIDE_TIER ? implementation->role : 0);
    if (kind == REQUEST_FUZZ && lot % rarities[side->kind]) return false;
    return !side->concerns || g_regex_match(side->concerns, test->text->str, 0, NULL);
}

/* A shell without realms pays a restart for a realm of its own, so there a compared case that
 * leaves the built-ins alone shares one, which the driver tidies. A reduction's candidate makes no
 * such promise, so after that the driver checks them. */
static Realm realm_for(const JsSetup *setup, const Engine *engine, const Case *test,
                       RequestKind kind) {
    if (test->foreign) return REALM_OWN;
    bool taints = test->settings.taints;
    if (engine->has_realms && (test->comparable || kind != REQUEST_FUZZ))
        return is_for_all(setup, test) ? REALM_BARE : REALM_OWN;
    if (kind != REQUEST_FUZZ) return taints ? REALM_LAST : REALM_MENDED;
    if (engine->has_realms || test->comparable) return taints ? REALM_LAST : REALM_SHARED;
    return taints || setup->shared ? REALM_LAST : REALM_SHARED;
}

static void encode(const Panel *panel, const Implementation *implementation, const Case *test,
                   RequestKind kind, GString *request) {
    const Side *side = js_side(panel, implementation->role);
    g_autoptr(GString) wrapped = side->before ? g_string_new(side->before) : NULL;
    if (wrapped)
        g_string_append(g_string_append_len(wrapped, test->text->str, (gssize)test->text->len),
                        side->after);
    js_driver_request(side->engine, wrapped ? wrapped : test->text,
                      realm_for(panel->state, side->engine, test, kind), request);
}

static void join(const Panel *panel, const Implementation *implementation, const Case *const *cases,
                 size_t count, Case *joined) {
    const Engine *engine = js_side(panel, implementation->role)->engine;
    g_autofree char *alone = profile_value(engine->profile, "driver", "alone");
    g_autofree char *run =
        engine->has_realms ? NULL : profile_value(engine->profile, "driver", "run");
    if (!run) run = g_strdup("(0, eval)(source)");
    g_string_printf(joined->text,
                    "function run(source) { try { %s; } catch (e) {} }\n"
                    "function runAlone(source) { try { %s; } catch (e) {} }\n",
                    run, alone ? alone : run);
    for (size_t i = 0; i < count; i++) {
        bool is_alone = engine->has_realms && (cases[i]->comparable || cases[i]->settings.taints);
        g_string_append(joined->text, is_alone ? "runAlone(" : "run(");
        js_append_literal(joined->text, cases[i]->text->str, cases[i]->text->len);
        g_string_append(joined->text, ");\n");
    }
    joined->comparable = false;
    keep_to(panel->state, engine, joined);
}

static GString *bound(const GString *text) {
    return js_bound(text, BOUNDED_STEPS);
}

const Language js_language = {
    .name = "js",
    .extensions = (const char *const[]){".js", ".mjs", ".cjs", NULL},
    .options = options,
    .syntax = &js_syntax,
    .tallies = {"compared"},
    .batch_size = 64,
    .file_limit = FILE_LIMIT,
    .timeout = 400 * 1000,
    .disarm = "throw 0;\n",
    .open = open_panel,
    .prepare = js_setup_prepare,
    .close = js_setup_close,
    .diagnose = js_diagnose,
    .add_seed = add_seed,
    .vary = js_flags_vary,
    .generate = generate,
    .read = read_case,
    .attends = attends,
    .encode = encode,
    .compare = js_compare,
    .verify = js_verify,
    .describe = js_describe,
    .interpreter_flags = js_interpreter_flags,
    .list_remedies = js_list_remedies,
    .join = join,
    .bound = bound,
};
