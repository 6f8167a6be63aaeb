/* Which of a profile's flags an engine accepts: those for every run, and those of each tier. */
#include "base/words.h"
#include "lang/js/engines/ask.h"

static GStrv keep_accepted(GStrv flags, GStrv accepted) {
    GStrv kept = g_new0(char *, 1);
    for (GStrv flag = flags; *flag; flag++)
        if (words_contain(accepted, *flag)) words_add(&kept, *flag);
    return kept;
}

static GStrv accepted_among(const Engine *engine, const char *group, const char *key,
                            GStrv accepted) {
    g_auto(GStrv) flags = profile_words(engine->profile, group, key);
    return keep_accepted(flags, accepted);
}

static void launch_with(Engine *engine, char *const *flags) {
    for (; *flags; flags++)
        if (!words_contain(engine->base->launcher, *flags))
            words_add(&engine->base->launcher, *flags);
}

/* Without these, generated code could call functions that harm the machine, or crash on purpose. */
static bool take_safety_flags(Engine *engine, const Limits *limits, GError **error) {
    g_auto(GStrv) flags = profile_words(engine->profile, "shell", "safety");
    if (!*flags) return true;
    launch_with(engine, flags);
    g_autofree char *reason = js_ask_failure(engine, engine->base, limits, js_simple_exam);
    g_autofree char *names = g_strjoinv(" ", flags);
    return !reason || error_set(error, "%s is not safe to fuzz without %s, and with that %s",
                                engine->name, names, reason);
}

/* The flags of all groups are tried together, which as a rule takes few runs. */
static GStrv probe_all(const Engine *engine, const Limits *limits) {
    g_auto(GStrv) all = profile_words(engine->profile, "shell", "flags");
    g_auto(GStrv) compared = profile_words(engine->profile, "shell", "compared");
    g_auto(GStrv) tiers = profile_group_words(engine->profile, "tiers");
    g_auto(GStrv) stress = profile_group_words(engine->profile, "stress");
    words_append(&all, compared);
    words_append(&all, tiers);
    for (GStrv flag = stress; *flag; flag++)
        if (**flag != '!') words_add(&all, *flag);
    words_append(&all, engine->features);
    return js_ask_flags(engine, limits, all, js_simple_exam);
}

static void note_lost_tier(Engine *engine, const char *name, const char *loss,
                           const Limits *limits) {
    g_autoptr(Implementation) trying = implementation_copy(engine->base);
    g_auto(GStrv) flags = profile_words(engine->profile, "tiers", name);
    if (!*flags) return;
    words_append(&trying->flags, flags);
    g_autofree char *reason = js_ask_failure(engine, trying, limits, js_simple_exam);
    js_engine_note_loss(engine, "%s, since it takes no flag of the tier '%s': %s", loss, name,
                        reason ? reason : "they work only together");
}

static void take_tiers(Engine *engine, GStrv accepted, const Limits *limits) {
    engine->interpreter.flags = accepted_among(engine, "tiers", "interpreter", accepted);
    if (!*engine->interpreter.flags) {
        note_lost_tier(engine, "interpreter", "has no tiers to compare", limits);
        return;
    }
    g_auto(GStrv) names = g_key_file_get_keys(engine->profile->keys, "tiers", NULL, NULL);
    for (GStrv name = names; *name; name++) {
        if (g_str_equal(*name, "interpreter")) continue;
        g_auto(GStrv) flags = accepted_among(engine, "tiers", *name, accepted);
        bool is_kept = *flags || !engine->tiers->len;
        if (!*flags)
            note_lost_tier(engine, *name, is_kept ? "may stay below its top tier" : "loses a tier",
                           limits);
        if (!is_kept) continue;
        Tier tier = {g_strdup(*name), g_steal_pointer(&flags)};
        g_array_append_val(engine->tiers, tier);
    }
}

static void take_stress(Engine *engine, GStrv accepted) {
    g_auto(GStrv) names = g_key_file_get_keys(engine->profile->keys, "stress", NULL, NULL);
    for (GStrv name = names; name && *name; name++) {
        g_auto(GStrv) wanted = profile_words(engine->profile, "stress", *name);
        if (!*wanted) continue;
        Tier tier = {g_strdup(*name), keep_accepted(wanted, accepted)};
        for (GStrv flag = wanted; *flag; flag++)
            if (**flag == '!') words_add(&tier.left_out, *flag + 1);
        g_array_append_val(engine->stress, tier);
    }
    g_auto(GStrv) listed = g_steal_pointer(&engine->features);
    engine->features = keep_accepted(listed, accepted);
}

/* The built-in profiles list the flags of many versions, so only a user's own must be accepted. */
static bool check_own_flags(const Engine *engine, const char *group, GStrv accepted,
                            GError **error) {
    g_auto(GStrv) flags = profile_group_words(engine->profile, group);
    for (GStrv flag = flags; *flag; flag++)
        if (**flag != '!' && !words_contain(accepted, *flag) &&
            !profile_word_is_known(group, *flag))
            return error_set(error, "%s does not take %s; correct it under [%s] in the profile",
                             engine->name, *flag, group);
    return true;
}

static bool check_own_tiers(const Engine *engine, GStrv accepted, GError **error) {
    g_auto(GStrv) names = g_key_file_get_keys(engine->profile->keys, "tiers", NULL, NULL);
    if (names && *names && !words_contain(names, "interpreter"))
        return error_set(
            error, "the profile of %s needs interpreter= under [tiers], to compare the others with",
            engine->name);
    return check_own_flags(engine, "tiers", accepted, error) &&
           check_own_flags(engine, "stress", accepted, error);
}

bool js_engine_probe_flags(Engine *engine, const Limits *limits, GError **error) {
    if (!take_safety_flags(engine, limits, error)) return false;
    Limits patient = js_ask_limits(limits);
    engine->listing = js_listing_read(engine->base, &patient);
    engine->features = js_listing_select(engine->listing, engine->profile, "features");

    g_auto(GStrv) accepted = probe_all(engine, limits);
    if (!check_own_tiers(engine, accepted, error)) return false;
    g_auto(GStrv) always = accepted_among(engine, "shell", "flags", accepted);
    launch_with(engine, always);
    take_tiers(engine, accepted, limits);
    take_stress(engine, accepted);
    engine->stress_launcher = g_strdupv(engine->base->launcher);
    g_auto(GStrv) compared = accepted_among(engine, "shell", "compared", accepted);
    launch_with(engine, compared);
    return true;
}

Implementation *js_engine_unaided(const Engine *engine, const Implementation *side) {
    guint shared = g_strv_length(engine->stress_launcher);
    GStrv aids = engine->base->launcher + shared;
    bool is_aided =
        g_strv_length(side->launcher) > shared && !g_strcmp0(side->launcher[shared], *aids);
    if (!is_aided) return NULL;
    Implementation *unaided = implementation_copy(side);
    g_strfreev(unaided->launcher);
    unaided->launcher =
        words_join(engine->stress_launcher, side->launcher + shared + g_strv_length(aids));
    return unaided;
}
