/* The options that commands share. */
#include "base/machine.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/cli.h"

enum { WORKERS_MAX = 1024 };
#define MEMORY_DEFAULT "2G"

/* Options as typed, before they are checked. */
typedef struct {
    char *timeout, *memory, *all_memory, *time, *cases, *seed, *workers;
    GStrv ignore;
    gboolean no_sandbox, valgrind, no_feedback, stop_on_finding;
} Typed;

static void typed_clear(Typed *typed) {
    char *texts[] = {typed->timeout, typed->memory, typed->all_memory, typed->time,
                     typed->cases,   typed->seed,   typed->workers};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
    g_strfreev(typed->ignore);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

void options_clear(Options *options) {
    g_strfreev(options->operands);
    g_strfreev(options->rest);
    g_free(options->output);
    g_strfreev(options->targets);
    g_free(options->blame);
    g_free(options->baseline);
    g_strfreev(options->campaign.inputs);
    g_clear_pointer(&options->ignored, ignore_free);
}

static void add_shared(GOptionContext *context, OptionGroups groups, Options *options,
                       Typed *typed) {
    const GOptionArg flag = G_OPTION_ARG_NONE, text = G_OPTION_ARG_FILENAME,
                     texts = G_OPTION_ARG_FILENAME_ARRAY;
    /* clang-format off */
    const struct {
        OptionGroups group;
        GOptionEntry entry;
    } shared[] = {
        {OPTIONS_TARGETS, {"target", 't', 0, texts, &options->targets,
            "A program or profile, with any flags; repeat to compare (default: found on PATH)", "TARGET"}},
        {OPTIONS_OUTPUT, {"output", 'o', 0, text, &options->output,
            "The output folder (default: quarrel-out)", "DIR"}},
        {OPTIONS_CAMPAIGN | OPTIONS_GENERATE, {"input", 'i', 0, texts, &options->campaign.inputs,
            "Existing tests or pickles to draw on: a file or a folder", "PATH"}},
        {OPTIONS_CAMPAIGN, {"time", 0, 0, text, &typed->time,
            "Stop after this long: 60, 10m, 8h", "T"}},
        {OPTIONS_CAMPAIGN | OPTIONS_GENERATE, {"cases", 0, 0, text, &typed->cases,
            "Stop after this many cases", "N"}},
        {OPTIONS_CAMPAIGN | OPTIONS_GENERATE, {"seed", 0, 0, text, &typed->seed,
            "The random seed (default: a new one, printed)", "N"}},
        {OPTIONS_WORKERS, {"jobs", 'j', 0, text, &typed->workers,
            "Workers (default: all cores)", "N"}},
        {OPTIONS_CAMPAIGN, {"no-feedback", 0, 0, flag, &typed->no_feedback,
            "Generate afresh every time, ignoring coverage"}},
        {OPTIONS_CAMPAIGN, {"stop-on-finding", 0, 0, flag, &typed->stop_on_finding,
            "Stop at the first finding that is not ignored"}},
        {OPTIONS_IGNORE, {"ignore", 0, 0, texts, &typed->ignore,
            "Accepted findings: a list of ids or titles, or FuzzManager signatures", "PATH"}},
        {OPTIONS_BASELINE, {"baseline", 0, 0, text, &options->baseline,
            "Report only what this older build of the target does not show", "TARGET"}},
        {OPTIONS_BLAME, {"blame", 0, 0, text, &options->blame,
            "Keep to findings in which this target or reader is the odd one out", "NAME"}},
        {OPTIONS_TARGETS, {"timeout", 0, 0, text, &typed->timeout,
            "The time limit for one case: 500ms, 10", "T"}},
        {OPTIONS_TARGETS, {"memory", 0, 0, text, &typed->memory,
            "The memory cap for each target (default: " MEMORY_DEFAULT ")", "SIZE"}},
        {OPTIONS_TARGETS, {"total-memory", 0, 0, text, &typed->all_memory,
            "The memory cap for all targets together (default: half of the machine's or container's)", "SIZE"}},
        {OPTIONS_TARGETS, {"no-sandbox", 0, 0, flag, &typed->no_sandbox,
            "Run targets unconfined"}},
        {OPTIONS_TARGETS, {"valgrind", 0, 0, flag, &typed->valgrind,
            "Run targets under valgrind"}},
        {OPTIONS_VERDICT, {"allow-inconclusive", 0, 0, flag, &options->allow_inconclusive,
            "Exit with 0, not 3, if nothing was found but something could not be judged"}},
        {OPTIONS_JSON, {"json", 0, 0, flag, &options->json,
            "Print JSON"}},
    };
    /* clang-format on */
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (groups & shared[i].group)
            g_option_context_add_main_entries(context, (GOptionEntry[]){shared[i].entry, {0}},
                                              NULL);
}

static void add_language(GOptionContext *context, const Language *language, bool listed) {
    if (listed) {
        g_option_context_add_main_entries(context, language->options, NULL);
        return;
    }
    g_autofree char *heading = g_strdup_printf("Options for %s:", language->name);
    g_autofree char *help = g_strdup_printf("Show the options for %s", language->name);
    GOptionGroup *group = g_option_group_new(language->name, heading, help, NULL, NULL);
    g_option_group_add_entries(group, language->options);
    g_option_context_add_group(context, group);
}

static bool read_number(const char *option, const char *text, guint64 least, guint64 most,
                        guint64 *number, GError **error) {
    return !text || g_ascii_string_to_unsigned(text, 10, least, most, number, NULL) ||
           error_set(error,
                     "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                     ", not '%s'",
                     option, least, most, text);
}

static bool read_limits(const Typed *typed, Limits *limits, GError **error) {
    limits->confined = !typed->no_sandbox;
    limits->under_valgrind = typed->valgrind;
    limits->all_memory = machine_memory() / 2;
    return (!typed->timeout || text_parse_duration(typed->timeout, &limits->timeout, error)) &&
           text_parse_size(typed->memory ? typed->memory : MEMORY_DEFAULT, &limits->memory,
                           error) &&
           (!typed->all_memory || text_parse_size(typed->all_memory, &limits->all_memory, error));
}

static bool read_campaign(const Typed *typed, CampaignOptions *campaign, GError **error) {
    guint64 workers = 0;
    campaign->seed = g_random_int();
    campaign->no_feedback = typed->no_feedback;
    campaign->stop_on_finding = typed->stop_on_finding;
    bool valid = (!typed->time || text_parse_duration(typed->time, &campaign->duration, error)) &&
                 read_number("--cases", typed->cases, 1, G_MAXINT64, &campaign->cases, error) &&
                 read_number("--seed", typed->seed, 0, G_MAXUINT64, &campaign->seed, error) &&
                 read_number("-j", typed->workers, 1, WORKERS_MAX, &workers, error);
    campaign->workers = workers;
    return valid;
}

/* Returns the words before "--", and keeps those after it. */
static GStrv split_rest(GStrv words, Options *options) {
    g_autoptr(GStrvBuilder) before = g_strv_builder_new();
    for (; *words && !g_str_equal(*words, "--"); words++) {
        if (g_str_has_prefix(*words, "-j") && g_ascii_isdigit((*words)[2])) /* as make takes it */
            g_strv_builder_add_many(before, "-j", *words + 2, NULL);
        else
            g_strv_builder_add(before, *words);
    }
    if (*words && words[1]) options->rest = g_strdupv(words + 1);
    return g_strv_builder_end(before);
}

bool options_parse(Options *options, const Command *command, OptionGroups groups,
                   const GOptionEntry *own, GStrv words, GError **error) {
    *options = (Options){.takes_targets = groups & OPTIONS_TARGETS};
    g_auto(Typed) typed = {0};
    g_autofree char *program = g_strconcat("quarrel ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, g_strchomp(examples));
    if (own) g_option_context_add_main_entries(context, own, NULL);
    add_shared(context, groups, options, &typed);
    for (const Language *const *language = languages; *language; language++)
        if (groups & OPTIONS_TARGETS && (*language)->options)
            add_language(context, *language, groups & OPTIONS_LANGUAGES);

    g_auto(GStrv) left = split_rest(words, options);
    g_autoptr(GError) trouble = NULL;
    if (!g_option_context_parse_strv(context, &left, &trouble)) {
        bool maybe_flag =
            groups & OPTIONS_TARGETS && trouble->code == G_OPTION_ERROR_UNKNOWN_OPTION;
        return error_set(error, "%s; see `%s --help`%s", trouble->message, program,
                         maybe_flag ? ", or give a target its flags as -t 'PROGRAM FLAGS'" : "");
    }
    options->operands = g_strdupv(left + 1);
    if (options->rest && !(groups & OPTIONS_COMMAND)) {
        words_append(&options->operands, options->rest);
        g_clear_pointer(&options->rest, g_strfreev);
    }
    g_autofree char *output = options->output; /* suggested commands repeat it as an operand */
    options->output =
        g_strconcat(output && *output == '-' ? "./" : "", output ? output : "quarrel-out", NULL);
    options->seed_given = typed.seed != NULL;
    if (!read_limits(&typed, &options->limits, error)) return false;
    options->memory_given = typed.memory;
    if (!read_campaign(&typed, &options->campaign, error)) return false;
    options->campaign.ignored = options->ignored = ignore_load(typed.ignore, error);
    return options->ignored != NULL;
}

bool options_expect(const Options *options, const Command *command, unsigned least, unsigned most,
                    GError **error) {
    unsigned count = g_strv_length(options->operands);
    if (count >= least && count <= most) return true;
    const char *extra = count > most ? options->operands[most] : NULL;
    g_autofree char *program =
        extra && options->takes_targets ? g_find_program_in_path(extra) : NULL;
    if (program)
        return error_set(error, "'%s' is unexpected; if it is the target, put -t before it", extra);
    g_autofree char *problem =
        extra ? g_strdup_printf("'%s' is unexpected", extra) : g_strdup("something is missing");
    return error_set(error, "%s; the usage is `quarrel %s %s`", problem, command->name,
                     command->operands);
}

unsigned options_workers(const Options *options) {
    return options->campaign.workers ? options->campaign.workers : machine_cores();
}

Panel *options_open_panel(const Options *options, const char *language_name, GError **error) {
    const Language *language = language_named(language_name, error);
    g_autoptr(Panel) panel =
        language ? panel_open(language, options->targets, &options->limits, error) : NULL;
    bool opened = panel && panel_set_blame(panel, options->blame, error) &&
                  panel_set_baseline(panel, options->baseline, error);
    return opened ? g_steal_pointer(&panel) : NULL;
}
