#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "base/stop.h"
#include "cli/cli.h"

extern const Command fuzz_command, check_command, gen_command, doctor_command, cover_command,
    export_command;
extern const Command triage_command, show_command, merge_command, report_command, submit_command,
    reduce_command, regroup_command;
extern const Command build_command, bisect_command, bot_command, runtime_command;

static const Command *const commands[] = {
    &fuzz_command,    &triage_command,  &show_command,   &check_command,  &reduce_command,
    &gen_command,     &build_command,   &bisect_command, &bot_command,    &merge_command,
    &regroup_command, &report_command,  &submit_command, &export_command, &cover_command,
    &doctor_command,  &runtime_command,
};

char *cli_program;

static void print_help(void) {
    cli_print("Usage: quarrel COMMAND [OPTION...]\n\n"
              "Finds crashes and disagreements in JavaScript engines and Python's pickle.\n\n"
              "Commands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        cli_print("  %-8s %s\n", commands[i]->name, commands[i]->summary);
    cli_print("\nExamples:\n"
              "  quarrel fuzz pickle --time 60\n"
              "  quarrel fuzz js -t js102 --time 10m\n"
              "  quarrel triage\n\n"
              "`quarrel COMMAND --help` gives a command's options.\n");
}

static ExitStatus dispatch(GStrv words, GError **error) {
    const char *name = words[0];
    if (name && g_str_equal(name, "help") && words[1])
        return dispatch((char *[]){words[1], "--help", NULL}, error);
    if (!name || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help();
        return name ? EXIT_CLEAN : EXIT_TROUBLE;
    }
    if (g_str_equal(name, "--version")) {
        cli_print("quarrel %s\n", QUARREL_VERSION);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i]->run(commands[i], words, error);
    error_set(error, "there is no command '%s'; `quarrel --help` lists them", name);
    return EXIT_TROUBLE;
}

/* Otherwise the next file to be opened would take a closed stream's number, and its output. */
static void plug_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

int main(G_GNUC_UNUSED int count, char **words) {
    plug_closed_streams();
    setlocale(LC_CTYPE, "C.UTF-8"); /* GLib converts options and help to the locale's encoding */
    setvbuf(stdout, NULL, _IOLBF, 0);
    cli_program = words[0];
    stop_on_signals();
    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(words + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_set(&error, "cannot write to standard output");
    if (!error) return status;
    cli_note("quarrel: %s\n", error->message);
    return EXIT_TROUBLE;
}
