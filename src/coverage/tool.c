#include "coverage/tool.h"

#include "target/process.h"

GString *tool_output(char *const *words, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    Launch launch = {words, (char *[]){"LC_ALL=C", NULL}};
    if (!process_run(&launch, &(Limits){.output = G_MAXSSIZE}, &outcome, error)) return NULL;
    if (outcome.end == END_CLEAN) return g_string_new_len(outcome.output->str, outcome.output->len);
    g_autofree char *ending = outcome_describe(&outcome);
    error_set(error, "%s %s; put the version that matches the compiler on PATH", words[0], ending);
    return NULL;
}
