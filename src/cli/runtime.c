/* quarrel runtime: the C file that gives an instrumented build its feedback. */
#include "base/asset.h"
#include "cli/cli.h"

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, command, 0, NULL, words, error) ||
        !options_expect(&options, command, 0, 0, error))
        return EXIT_TROUBLE;
    cli_print("%s", asset_find("runtime/coverage.c")->text);
    return EXIT_CLEAN;
}

const Command runtime_command = {
    "runtime", "", "Print the C file to link into an engine for coverage feedback",
    "  quarrel runtime > coverage.c\n"
    "  clang -g -fsanitize-coverage=trace-pc-guard coverage.c ENGINE.c -o js\n"
    "  gcc -g -fsanitize-coverage=trace-pc coverage.c ENGINE.c -o js\n"
    "  quarrel build --variant coverage        does all that, for make and CMake\n"
    "  afl-clang-fast ENGINE.c -o js           needs no such file\n",
    run};
