/* What an engine offers only to a case that has a process of its own: modules that import other
 * files, and a memory limit low enough to run into. */
#include "base/words.h"
#include "lang/js/engines/ask.h"
#include "lang/js/engines/driver.h"
#include "lang/js/engines/setup.h"

static const char module_exam[] =
    "\"Save as m0.mjs:\", \"export default 'module_files';\";\n"
    "\"Save as m1.mjs:\", \"import name from './m0.mjs'; print(name);\";\n"
    "\"Save as m2.mjs:\", \"print(await 'module_await');\";\n"
    "import('./m1.mjs').then(() => import('./m2.mjs')).catch(() => {});\n";

static const Exam memory_exam = {
    "try { new ArrayBuffer(1 << 24); } catch (e) { print(" JS_QUESTION "); }", JS_ANSWER "\n"};

/* The words that the exam prints, which are names for the dialect. */
static GStrv probe_modules(const Engine *engine, const Limits *limits) {
    if (!engine->base->module_command) return NULL;
    Limits patient = js_ask_limits(limits);
    g_autoptr(Runner) runner = runner_new(engine->base, &patient, ".js");
    g_autoptr(GString) text = g_string_new(module_exam);
    g_auto(Outcome) outcome = outcome_blank();
    if (!runner_run_file(runner, (CaseFile){text, .is_module = true}, &outcome, NULL)) return NULL;
    return g_strsplit(js_printed(engine, &outcome).start, "\n", -1);
}

static void offer_to_engine(const Engine *engine, const char *name) {
    js_dialect_add(engine->dialect, name);
    if (engine->stress_dialect) js_dialect_add(engine->stress_dialect, name);
}

/* `answers` has those of probe_modules() for each engine. */
static void offer_where_known(const JsSetup *setup, const GPtrArray *answers, const char *name) {
    bool all = true, all_modern = true;
    for (guint i = 0; i < setup->engines->len; i++) {
        const Engine *engine = setup->engines->pdata[i];
        bool has = words_contain(answers->pdata[i], name);
        if (has) offer_to_engine(engine, name);
        all &= has;
        all_modern &= has || engine->is_es5;
    }
    if (all && setup->shared) js_dialect_add(setup->shared, name);
    if (all_modern && setup->modern) js_dialect_add(setup->modern, name);
}

static void offer_memory_limit(const Engine *engine, const Limits *limits) {
    g_auto(GStrv) flags = profile_words(engine->profile, "shell", "memory_limit");
    if (!*flags) return;
    g_autoptr(Implementation) limited = implementation_copy(engine->base);
    limited->channel = CHANNEL_PROCESS;
    words_append(&limited->launcher, flags);
    if (js_ask_exam(engine, limited, limits, memory_exam, NULL))
        js_dialect_take_memory_limit(js_engine_widest_dialect(engine), g_steal_pointer(&flags));
}

void js_probe_lone_cases(const JsSetup *setup, const Limits *limits) {
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < setup->engines->len; i++) {
        const Engine *engine = setup->engines->pdata[i];
        g_ptr_array_add(answers, probe_modules(engine, limits));
        offer_memory_limit(engine, limits);
        /* An engine that has to be restarted for want of realms is a small one. */
        if (!engine->has_realms && engine->base->channel == CHANNEL_PIPE)
            offer_to_engine(engine, "quick_start");
    }
    offer_where_known(setup, answers, "module_files");
    offer_where_known(setup, answers, "module_await");
}
