/* Opens each target alone, so that a broken one hides no other, and describes it. */
#include "base/text.h"
#include "cli/cli.h"
#include "target/crash/debugger.h"

static void print_debugger(const Limits *limits) {
    g_autoptr(GError) error = NULL;
    if (debugger_check(limits, &error))
        cli_print("stacks of bare signals: from gdb\n");
    else
        cli_print("stacks of bare signals: none, so all deaths by one signal are one finding; %s\n",
                  error->message);
}

static void print_machine(const Options *options) {
    g_autoptr(GError) error = NULL;
    unsigned cores = options_workers(options);
    cli_print("quarrel %s, %u core%s\n", QUARREL_VERSION, cores, text_plural(cores));
    if (process_can_confine(&error))
        cli_print("confinement: Landlock and seccomp\n");
    else
        cli_print("confinement: %s\n", error->message);
    print_debugger(&options->limits);
}

static bool diagnose(const Options *options, const Language *language, const char *target,
                     GString *text, GError **error) {
    g_autoptr(Panel) panel =
        panel_open(language, (char *[]){(char *)target, NULL}, &options->limits, error);
    if (!panel || !panel_prepare(panel, error)) return false;
    language->diagnose(panel, text);
    return true;
}

/* Tries each language, or the one named, and reports the complaints only if none takes it. */
static bool examine_named(const Options *options, const Language *only, const char *target,
                          GError **error) {
    g_autoptr(Target) parsed = target_parse(target, error);
    if (!parsed) return false;
    g_autoptr(GString) complaints = g_string_new(""), text = g_string_new("");
    for (const Language *const *language = languages; *language; language++) {
        g_autoptr(GError) trouble = NULL;
        if (only && only != *language) continue;
        if (diagnose(options, *language, target, text, &trouble)) {
            cli_print("\n%s", text->str);
            return true;
        }
        g_string_append_printf(complaints, "%sfor %s, %s", complaints->len ? "; " : "",
                               (*language)->name, trouble->message);
    }
    return error_set(error, "%s", complaints->str);
}

static void examine_path(const Options *options, const Language *language) {
    g_autoptr(GPtrArray) targets = target_search(language->name);
    if (!targets->len) cli_print("\n%s: nothing on PATH; name a program with -t\n", language->name);
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        g_autoptr(GError) error = NULL;
        if (!examine_named(options, language, target->text, &error))
            cli_print("\n%s: %s\n", target->name, error->message);
    }
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    const Language *only = NULL;
    if (!options_parse(&options, command, OPTIONS_TARGETS, NULL, words, error) ||
        !options_expect(&options, command, 0, 1, error) ||
        (options.operands[0] && !(only = language_named(options.operands[0], error))))
        return EXIT_TROUBLE;

    print_machine(&options);
    for (GStrv target = options.targets; target && *target; target++)
        if (!examine_named(&options, only, *target, error)) return EXIT_TROUBLE;
    for (const Language *const *language = languages; !options.targets && *language; language++)
        if (!only || only == *language) examine_path(&options, *language);
    return EXIT_CLEAN;
}

const Command doctor_command = {"doctor", "[js|pickle|pickler]",
                                "Say what each target supports, and what is wrong with it",
                                "  quarrel doctor                          every target on PATH\n"
                                "  quarrel doctor -t './js --ion-eager'\n",
                                run};
