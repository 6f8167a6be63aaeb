/* A profile is a key file that says how to drive one family of implementations. The built-in ones
 * are profiles/NAME.ini. `[profile]` has `name`, `language` and `programs` (what to look for on
 * PATH); the other groups belong to the language and to the crash reader. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    GKeyFile *keys;
} Profile;

/* A new array of the built-in profiles for a language, which live as long as the process. */
GPtrArray *profile_list(const char *language);

/* A user's own profile. With `base=NAME` under [profile] it starts from a built-in one. */
Profile *profile_load(const char *path, GError **error);
void profile_free(Profile *profile);

/* Whether any built-in profile has this word among the values of the group. */
bool profile_word_is_known(const char *group, const char *word);

/* A value exactly as written, which suits regular expressions and code; NULL if absent. */
char *profile_value(const Profile *profile, const char *group, const char *key);

/* The words of all the values in a group. */
GStrv profile_group_words(const Profile *profile, const char *group);

/* A value split as a shell would split it; empty if absent. */
GStrv profile_words(const Profile *profile, const char *group, const char *key);
