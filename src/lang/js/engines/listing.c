#include "lang/js/engines/listing.h"

#include <string.h>

#include "base/words.h"

static void add_flag(Listing *listing, char *flag) {
    const char *value = strrchr(flag, '=');
    g_hash_table_add(listing->options, value ? g_strndup(flag, value - flag) : g_strdup(flag));
    if (g_ptr_array_find_with_equal_func(listing->flags, flag, g_str_equal, NULL))
        g_free(flag);
    else
        g_ptr_array_add(listing->flags, flag);
}

/* `rule` is a regular expression for a line, and then the flags that such a line stands for. */
static void read_lines(Listing *listing, const char *text, char *const *rule) {
    g_autoptr(GRegex) line = g_regex_new(rule[0], G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (line) g_regex_match(line, text, 0, &match);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        for (char *const *template = rule + 1; *template; template ++) {
            char *flag = g_match_info_expand_references(match, *template, NULL);
            if (flag) add_flag(listing, flag);
        }
    }
}

static void read_list(Listing *listing, const Implementation *shell, char *option,
                      const Limits *limits) {
    g_auto(GStrv) words = words_join(shell->launcher, (char *[]){option, NULL});
    g_auto(Outcome) outcome = outcome_blank();
    if (!process_run(&(Launch){words, shell->environment}, limits, &outcome, NULL)) return;
    /* SpiderMonkey lists its prefs on standard error, and then fails. */
    g_autofree char *text = g_strconcat(outcome.output->str, outcome.log->str, NULL);
    g_auto(GStrv) keys = g_key_file_get_keys(shell->profile->keys, "listed flags", NULL, NULL);
    for (GStrv key = keys; key && *key; key++) {
        g_auto(GStrv) rule = profile_words(shell->profile, "listed flags", *key);
        if (*rule) read_lines(listing, text, rule);
    }
}

Listing *js_listing_read(const Implementation *shell, const Limits *limits) {
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_auto(GStrv) options = profile_words(shell->profile, "listing", "options");
    /* The first listing tells whether there are others. */
    for (GStrv option = options; *option; option++)
        if (option == options || js_listing_find(listing, *option))
            read_list(listing, shell, *option, limits);
    return listing;
}

void js_listing_free(Listing *listing) {
    g_ptr_array_unref(listing->flags);
    g_hash_table_unref(listing->options);
    g_free(listing);
}

const char *js_listing_find(const Listing *listing, const char *flag) {
    g_autofree char *name = g_strdup(flag);
    const char *listed;
    for (char *value; !(listed = g_hash_table_lookup(listing->options, name)); *value = '\0')
        if (!(value = strrchr(name, '='))) break;
    return listed;
}

GStrv js_listing_filter(const Listing *listing, char *const *flags) {
    GStrv kept = g_new0(char *, 1);
    for (; *flags; flags++)
        if (!listing || !listing->flags->len || js_listing_find(listing, *flags))
            words_add(&kept, *flags);
    return kept;
}

GStrv js_listing_select(const Listing *listing, const Profile *profile, const char *key) {
    g_autofree char *pattern = profile_value(profile, "listing", key);
    g_autoptr(GRegex) wanted = pattern && *pattern ? g_regex_new(pattern, 0, 0, NULL) : NULL;
    GStrv selected = g_new0(char *, 1);
    for (guint i = 0; wanted && i < listing->flags->len; i++)
        if (g_regex_match(wanted, listing->flags->pdata[i], 0, NULL))
            words_add(&selected, listing->flags->pdata[i]);
    return selected;
}
