/* quarrel cover: replays a corpus on a build that counts its lines, and lists what is never run. */
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/cli.h"
#include "coverage/source.h"
#include "target/scratch.h"

enum { HOLES_SHOWN = 25, DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC };

typedef struct {
    const Panel *panel;
    const char *counters; /* the folder that they are written under */
    GPtrArray *texts;     /* GBytes */
    _Atomic guint next;
} Replay;

static Runner *counting_runner(const Panel *panel, const char *counters) {
    g_autoptr(Implementation) counting = implementation_copy(panel->implementations->pdata[0]);
    g_auto(GStrv) settings = source_environment(counters);
    g_auto(GStrv) own = counting->environment;
    counting->environment = words_join(own, settings);
    counting->writable = counters;
    return runner_new(counting, &panel->limits, panel->language->extensions[0]);
}

/* One process a case, since a build writes its counters only as it exits. It locks them meanwhile,
 * so several can run at once. Returns a GError, or NULL. */
static void *replay_some(void *context) {
    Replay *replay = context;
    g_autoptr(Runner) runner = counting_runner(replay->panel, replay->counters);
    g_auto(Outcome) outcome = outcome_blank();
    GError *error = NULL;
    for (guint i; !error && !stop_requested() && (i = replay->next++) < replay->texts->len;) {
        GString file = {0};
        file.str = (char *)g_bytes_get_data(replay->texts->pdata[i], &file.len);
        runner_run_file(runner, (CaseFile){&file}, &outcome, &error);
    }
    return error;
}

static void keep_text(void *texts, G_GNUC_UNUSED GBytes *tree, GBytes *text) {
    g_ptr_array_add(texts, g_bytes_ref(text));
}

static bool replay_corpus(Store *store, const Panel *panel, const char *counters, unsigned workers,
                          GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!store_each_corpus(store, panel->language->name, keep_text, texts, error)) return false;
    if (!texts->len)
        return error_set(error, "%s has no corpus; fuzz an instrumented build into it first",
                         store_folder(store));
    Replay replay = {panel, counters, texts};
    g_autofree GThread **threads = g_new(GThread *, workers);
    for (unsigned i = 0; i < workers; i++) threads[i] = g_thread_new("cover", replay_some, &replay);
    bool ran = true;
    for (unsigned i = 0; i < workers; i++) {
        g_autoptr(GError) trouble = g_thread_join(threads[i]);
        if (trouble && ran) ran = error_set(error, "%s", trouble->message);
    }
    if (ran && stop_requested()) return error_set(error, "interrupted");
    if (ran) cli_print("replayed %u case%s\n", texts->len, text_plural(texts->len));
    return ran;
}

static void print_holes(const char *trace) {
    g_autoptr(GArray) functions = source_functions(trace);
    unsigned lines = 0, missed = 0;
    cli_print("\n  missed  of     function\n");
    for (guint i = 0; i < functions->len; i++) {
        const SourceFunction *function = &g_array_index(functions, SourceFunction, i);
        lines += function->lines;
        missed += function->missed;
        g_autofree char *file = g_path_get_basename(function->file);
        if (i < HOLES_SHOWN && function->missed)
            cli_print("  %6u  %-6u %s (%s:%u)\n", function->missed, function->lines, function->name,
                      file, function->line);
    }
    cli_print("\nreached %u of %u lines (%.1f%%)\n", lines - missed, lines,
              100.0 * (lines - missed) / MAX(lines, 1));
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, command, OPTIONS_TARGETS | OPTIONS_WORKERS, NULL, words, error) ||
        !options_expect(&options, command, 0, 1, error))
        return EXIT_TROUBLE;
    if (!options.targets || options.targets[1]) {
        error_set(error, "name one gcov or llvm-cov build with -t");
        return EXIT_TROUBLE;
    }
    if (!options.limits.timeout) options.limits.timeout = DEFAULT_TIMEOUT;
    const char *folder = options.operands[0] ? options.operands[0] : options.output;
    g_autoptr(Store) store = store_open(folder, STORE_READ, NULL, error);
    g_autoptr(Panel) panel = store ? options_open_panel(&options, "js", error) : NULL;
    g_autofree char *counters = panel ? scratch_folder(error) : NULL;
    if (!counters || !replay_corpus(store, panel, counters, options_workers(&options), error))
        return EXIT_TROUBLE;

    const Target *target = panel->targets->pdata[0];
    g_autoptr(GString) trace = source_trace(target->program, counters, error);
    g_autofree char *path = g_build_filename(folder, "coverage.info", NULL);
    if (!trace || !file_write(path, trace->str, trace->len, error)) return EXIT_TROUBLE;
    print_holes(trace->str);
    cli_print("every line is in %s, which genhtml reads\n", path);
    return EXIT_CLEAN;
}

const Command cover_command = {
    "cover", "[DIR]", "Replay a corpus on a gcov or llvm-cov build, and list what it never reaches",
    "  quarrel cover -t ./js-gcov\n"
    "  quarrel cover nightly -t ./host-llvm-cov\n",
    run};
