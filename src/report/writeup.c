/* What a maintainer needs, in the order of reading: the case, what it gives, how to run it, on
 * which versions, and then the stack and the like. */
#include "report/writeup.h"

#include <string.h>
#include <time.h>

#include "base/text.h"
#include "base/words.h"

/* Bug trackers refuse long comments, and the whole case lies beside the report. */
enum { BLOCK_LIMIT = 12 * 1000, SHORT_HASH = 12 };

static char *one_line(const char *text) {
    return g_strdelimit(text_printable(text, -1), "\n\t", ' ');
}

void writeup_add_fact(Writeup *writeup, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!*text) return;
    Fact fact = {g_strdup(label), one_line(text)};
    g_array_append_val(writeup->facts, fact);
}

char *writeup_time(gint64 seconds) {
    struct tm time = {0};
    char text[32] = "";
    if (gmtime_r(&(time_t){seconds}, &time)) strftime(text, sizeof text, "%F %R", &time);
    return g_strdup(text);
}

void writeup_add_tally(Writeup *writeup, const Finding *finding) {
    g_autofree char *time = writeup_time(finding->first_seen);
    writeup_add_fact(writeup, "Seen", "%" G_GINT64_FORMAT " time%s, first at %s UTC",
                     finding->count, text_plural(finding->count), time);
}

char *writeup_status(const Finding *finding) {
    const char *words[5] = {0}, **next = words;
    if (finding->flaky) *next++ = "flaky";
    if (finding->unfinished) *next++ = "unfinished";
    if (json_object_get(finding->marks, "fixed")) *next++ = "fixed";
    if (*json_text_at(finding->details, "upstream"))
        *next = json_text_at(finding->details, "upstream");
    return g_strjoinv(", ", (char **)words);
}

static Block *add_bytes(Writeup *writeup, const char *heading, const char *syntax,
                        const char *bytes, size_t size) {
    g_autofree char *start = text_printable(size ? bytes : "", (gssize)MIN(size, BLOCK_LIMIT));
    size_t length = strlen(start);
    if (length && start[length - 1] == '\n') start[length - 1] = '\0';
    Block block = {
        .heading = one_line(heading),
        .syntax = g_strdup(finding_is_safe_name(syntax) ? syntax : "text"),
        .text = size > BLOCK_LIMIT
                    ? g_strdup_printf("%s\n[%zu more bytes]", start, size - BLOCK_LIMIT)
                    : g_steal_pointer(&start),
    };
    g_array_append_val(writeup->blocks, block);
    return &g_array_index(writeup->blocks, Block, writeup->blocks->len - 1);
}

static void add_block(Writeup *writeup, const char *heading, const char *syntax, const char *text) {
    if (*text) add_bytes(writeup, heading, syntax, text, strlen(text));
}

static char *revision_line(const json_t *mark) {
    const char *revision = json_text_at(mark, "revision");
    bool is_hash = strlen(revision) >= 40 && !revision[strspn(revision, "0123456789abcdef")];
    GString *line = g_string_new_len(revision, is_hash ? SHORT_HASH : (gssize)strlen(revision));
    if (*json_text_at(mark, "subject"))
        g_string_append_printf(line, " %s", json_text_at(mark, "subject"));
    if (*json_text_at(mark, "author"))
        g_string_append_printf(line, " (%s)", json_text_at(mark, "author"));
    return g_string_free(line, FALSE);
}

static void add_versions(Writeup *writeup, const json_t *outcomes) {
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const char *version = json_text_at(json_array_get(outcomes, i), "version");
        if (g_ptr_array_find_with_equal_func(seen, version, g_str_equal, NULL)) continue;
        g_ptr_array_add(seen, (char *)version);
        writeup_add_fact(writeup, "Version", "%s", version);
    }
}

static void add_reproduction(Writeup *writeup, const Finding *finding) {
    unsigned runs = finding->evidence.runs, hits = finding->evidence.hits;
    if (runs)
        writeup_add_fact(writeup, "Reproduces", "%s%u of %u fresh runs",
                         finding->flaky ? "flaky, " : "", hits, runs);
    else if (finding->flaky)
        writeup_add_fact(writeup, "Reproduces", "flaky");
    if (finding->unfinished)
        writeup_add_fact(writeup, "Reduction", "unfinished, so the case can be made smaller");
}

static void add_revision(Writeup *writeup, const char *label, const json_t *mark) {
    g_autofree char *line = revision_line(mark);
    writeup_add_fact(writeup, label, "%s", line);
}

/* A mark that is not exact names several suspects, or else only a build that was looked at. */
static void add_change(Writeup *writeup, const json_t *mark, bool fixed) {
    const json_t *suspects = json_object_get(mark, "suspects");
    size_t listed = json_array_size(suspects);
    size_t all = json_integer_value(json_object_get(mark, "suspect_count"));
    const char *among = fixed ? "Fixed by one of" : "Introduced by one of";
    for (size_t i = 0; i < listed; i++)
        add_revision(writeup, i ? "or" : among, json_array_get(suspects, i));
    if (all > listed)
        writeup_add_fact(writeup, "or", "%zu older commit%s", all - listed,
                         text_plural(all - listed));
    if (!mark || listed) return;
    if (!json_is_true(json_object_get(mark, "exact")))
        add_revision(writeup, fixed ? "Gone in" : "Already in", mark);
    else if (json_object_get(mark, "subject"))
        add_revision(writeup, fixed ? "Fixed by" : "Introduced by", mark);
    else
        add_revision(writeup, fixed ? "Fixed in" : "Introduced in", mark);
}

static void add_last_seen(Writeup *writeup, const json_t *seen) {
    const char *revision = json_text_at(seen, "revision"), *variant = json_text_at(seen, "variant");
    if (*revision)
        writeup_add_fact(writeup, "Last seen in", "%.*s%s%s", SHORT_HASH, revision,
                         *variant ? ", built as " : "", variant);
}

static void add_builds(Writeup *writeup, json_t *builds) {
    const char *program;
    json_t *build;
    json_object_foreach(builds, program, build) {
        const char *variant = json_text_at(build, "variant");
        const char *compiler = json_text_at(build, "compiler");
        writeup_add_fact(writeup, "Built from", "%s, as %s%s%s", json_text_at(build, "revision"),
                         *variant ? variant : "the default variant", *compiler ? ", by " : "",
                         compiler);
    }
}

static void add_other_shells(Writeup *writeup, const json_t *shells) {
    for (size_t i = 0; i < json_array_size(shells); i++) {
        const json_t *shell = json_array_get(shells, i);
        const json_t *affected = json_object_get(shell, "affected");
        const char *name = json_text_at(shell, "name"), *version = json_text_at(shell, "version");
        if (affected)
            writeup_add_fact(writeup, json_is_true(affected) ? "Also in" : "Not in", "%s (%s)",
                             name, version);
        else
            writeup_add_fact(writeup, "Consulted", "%s (%s) agrees with %s", name, version,
                             json_text_at(shell, "agrees_with"));
    }
}

static void add_list(Writeup *writeup, const char *label, char *const *words) {
    g_autofree char *list = words ? g_strjoinv(", ", (GStrv)words) : NULL;
    if (list) writeup_add_fact(writeup, label, "%s", list);
}

static void add_facts(Writeup *writeup, const Finding *finding) {
    add_versions(writeup, json_object_get(finding->details, "outcomes"));
    add_builds(writeup, json_object_get(finding->details, "builds"));
    writeup_add_fact(writeup, "Vote", "%s", json_text_at(finding->details, "vote"));
    add_other_shells(writeup, json_object_get(finding->details, "other_shells"));
    if (finding->settings) writeup_add_fact(writeup, "Settings", "%s", finding->settings);
    add_reproduction(writeup, finding);
    add_list(writeup, "Goes away with", finding->evidence.traits.cured_by);
    add_change(writeup, json_object_get(finding->marks, "introduced"), false);
    add_last_seen(writeup, json_object_get(finding->marks, "seen"));
    add_change(writeup, json_object_get(finding->marks, "fixed"), true);
    writeup_add_fact(writeup, "Upstream", "%s", json_text_at(finding->details, "upstream"));
    writeup_add_fact(writeup, "Finding", "%s (%s)", finding->id, finding->kind);
    g_auto(GStrv) relatives = json_to_words(json_object_get(finding->marks, "possibly_same_as"));
    add_list(writeup, "Possibly the same as", relatives);
}

static void append_command(GString *lines, const json_t *command, const char *case_file) {
    g_auto(GStrv) form = json_to_words(command);
    g_auto(GStrv) words = words_fill(form, case_file);
    g_autofree char *line = text_shell_line(words);
    g_string_append_printf(lines, "%s\n", line);
}

static void add_commands(Writeup *writeup, const json_t *commands, const char *case_file) {
    g_autoptr(GString) lines = g_string_new("");
    for (size_t i = 0; i < json_array_size(commands); i++)
        append_command(lines, json_array_get(commands, i), case_file);
    add_block(writeup, json_array_size(commands) > 1 ? "Commands" : "Command", "sh", lines->str);
}

/* A printf command that writes exactly these bytes. */
static char *as_printf(const unsigned char *bytes, size_t size, const char *extension) {
    GString *command = g_string_new("printf '");
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n')
            g_string_append(command, "\\n");
        else if (g_ascii_isprint(bytes[i]) && !strchr(i ? "%'\\" : "%'\\-", bytes[i]))
            g_string_append_c(command, (char)bytes[i]);
        else
            g_string_append_printf(command, "\\%03o", bytes[i]);
    }
    g_string_append_printf(command, "' > case%s", extension);
    return g_string_free(command, FALSE);
}

/* Text is shown as itself only if a copy of it, with a final newline, would be the same case. */
static void add_case(Writeup *writeup, const Finding *finding) {
    gsize size;
    const char *bytes = g_bytes_get_data(finding->reduced, &size);
    g_autofree char *heading = g_strconcat("case", finding->extension, NULL);
    g_autofree char *printable = text_printable(size ? bytes : "", (gssize)size);
    bool is_script = !g_str_equal(finding->language, "pickle");
    if (is_script && (strlen(printable) == size || size > BLOCK_LIMIT)) {
        add_bytes(writeup, heading, finding->extension + 1, bytes, size);
    } else {
        g_autofree char *command = as_printf((const void *)bytes, size, finding->extension);
        add_block(writeup, heading, "sh", command);
    }
}

static void add_answer(Writeup *writeup, const char *heading, const char *text) {
    add_bytes(writeup, heading, "text", text, strlen(text))->is_outcome = true;
}

/* Only the first line that differs, or the error that came in its place. */
static void add_difference(Writeup *writeup, const json_t *difference) {
    json_int_t line = json_integer_value(json_object_get(difference, "line"));
    g_autofree char *place =
        line > 1 ? g_strdup_printf(", at line %lld of the output", line) : NULL;
    const json_t *sides = json_object_get(difference, "sides");
    for (size_t i = 0; i < json_array_size(sides); i++) {
        const json_t *side = json_array_get(sides, i);
        const char *text = json_text_at(side, "text"), *error = json_text_at(side, "error");
        g_autofree char *heading = g_strconcat(*error ? "Uncaught error in " : "Output of ",
                                               json_text_at(side, "name"), place, NULL);
        add_answer(writeup, heading,
                   *text                           ? text
                   : *error                        ? error
                   : json_object_get(side, "text") ? "(an empty line)"
                                                   : "(it ends here, without an error)");
    }
}

static void add_outcomes(Writeup *writeup, const Finding *finding) {
    size_t i;
    json_t *outcome;
    json_array_foreach(json_object_get(finding->details, "outcomes"), i, outcome) {
        const char *end = json_text_at(outcome, "end"), *output = json_text_at(outcome, "output");
        if (!*output && g_str_equal(finding->kind, "crash")) continue;
        bool is_plain = !*end || g_str_equal(end, "clean");
        g_autofree char *heading = g_strconcat("Output of ", json_text_at(outcome, "name"),
                                               is_plain ? NULL : " (", end, ")", NULL);
        add_answer(writeup, heading, *output ? output : "(no output)");
    }
}

/* A log that has numbered frames gives the stack itself, with files and lines. */
static void add_crash(Writeup *writeup, const json_t *stack, const char *report) {
    if (strstr(report, "#0 ")) {
        add_block(writeup, "Stack", "text", report);
        return;
    }
    g_autoptr(GString) lines = g_string_new("");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const char *frame = json_string_value(json_array_get(stack, i));
        g_string_append_printf(lines, "#%-2zu %s\n", i, frame ? frame : "?");
    }
    add_block(writeup, "Stack", "text", lines->str);
    add_block(writeup, "Crash report", "text", report);
}

static void add_sections(Writeup *writeup, const json_t *sections) {
    for (size_t i = 0; i < json_array_size(sections); i++) {
        const json_t *section = json_array_get(sections, i);
        add_block(writeup, json_text_at(section, "heading"), json_text_at(section, "syntax"),
                  json_text_at(section, "text"));
    }
}

static void clear_fact(void *pointer) {
    Fact *fact = pointer;
    g_free(fact->label);
    g_free(fact->text);
}

static void clear_block(void *pointer) {
    Block *block = pointer;
    g_free(block->heading);
    g_free(block->syntax);
    g_free(block->text);
}

static Writeup *writeup_titled(const char *title) {
    Writeup *writeup = g_new(Writeup, 1);
    *writeup = (Writeup){one_line(title), g_array_new(FALSE, FALSE, sizeof(Fact)),
                         g_array_new(FALSE, FALSE, sizeof(Block))};
    g_array_set_clear_func(writeup->facts, clear_fact);
    g_array_set_clear_func(writeup->blocks, clear_block);
    return writeup;
}

char *writeup_change(const json_t *mark, bool fixed) {
    g_autoptr(Writeup) writeup = writeup_titled("");
    add_change(writeup, mark, fixed);
    GString *lines = g_string_new("");
    for (guint i = 0; i < writeup->facts->len; i++) {
        const Fact *fact = &g_array_index(writeup->facts, Fact, i);
        g_string_append_printf(lines, "%s%s %s", i ? "\n  " : "", fact->label, fact->text);
    }
    return g_string_free(lines, FALSE);
}

Writeup *writeup_new(const Finding *finding, const char *case_file) {
    Writeup *writeup = writeup_titled(finding->title);
    const json_t *details = finding->details;
    add_facts(writeup, finding);
    add_case(writeup, finding);
    if (json_object_get(details, "difference"))
        add_difference(writeup, json_object_get(details, "difference"));
    else
        add_outcomes(writeup, finding);
    add_commands(writeup, json_object_get(details, "commands"), case_file);
    writeup->lead = writeup->blocks->len;
    add_sections(writeup, json_object_get(details, "sections"));
    add_crash(writeup, json_object_get(details, "stack"), json_text_at(details, "crash_report"));
    return writeup;
}

void writeup_free(Writeup *writeup) {
    if (!writeup) return;
    g_array_unref(writeup->blocks);
    g_array_unref(writeup->facts);
    g_free(writeup->title);
    g_free(writeup);
}

static void append_facts(GString *text, const GArray *facts) {
    int width = 0;
    for (guint i = 0; i < facts->len; i++)
        width = MAX(width, (int)strlen(g_array_index(facts, Fact, i).label));
    g_string_append_c(text, '\n');
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        g_string_append_printf(text, "%-*s  %s\n", width, fact->label, fact->text);
    }
}

static void append_blocks(GString *text, const Block *blocks, size_t count) {
    for (const Block *block = blocks; block < blocks + count; block++) {
        g_auto(GStrv) lines = g_strsplit(block->text, "\n", -1);
        g_string_append_printf(text, "\n%s\n", block->heading);
        for (char **line = lines; *line; line++)
            g_string_append_printf(text, "%s%s\n", **line ? "    " : "", *line);
    }
}

void writeup_render(const Writeup *writeup, const WriteupSyntax *syntax, GString *page) {
    const Block *blocks = (const Block *)writeup->blocks->data;
    syntax->append_blocks(page, blocks, writeup->lead);
    syntax->append_facts(page, writeup->facts);
    syntax->append_blocks(page, blocks + writeup->lead, writeup->blocks->len - writeup->lead);
}

char *writeup_text(const Writeup *writeup) {
    GString *text = g_string_append_c(g_string_new(writeup->title), '\n');
    writeup_render(writeup, &(WriteupSyntax){append_facts, append_blocks}, text);
    return g_string_free(text, FALSE);
}
