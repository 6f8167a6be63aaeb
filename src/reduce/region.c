/* A marker counts anywhere on its line, so it can stand in a comment of any language. */
#include "reduce/region.h"

#include <string.h>

static const char *find(const char *from, const char *end, const char *word) {
    return memmem(from, end - from, word, strlen(word));
}

bool region_find(const GString *text, Region *region, GError **error) {
    const char *end = text->str + text->len, *opening = find(text->str, end, "DDBEGIN");
    *region = (Region){0};
    if (find(text->str, opening ? opening : end, "DDEND"))
        return error_set(error,
                         "has DDEND with no DDBEGIN before it; add one, or remove the other");
    if (!opening) return true;
    const char *first = find(opening, end, "\n"),
               *closing = first ? find(first, end, "DDEND") : NULL;
    if (!closing) return error_set(error, "has DDBEGIN with no DDEND on a later line; add one");
    const char *last = memrchr(first, '\n', closing - first);
    *region = (Region){first + 1 - text->str, end - (last + 1)};
    return true;
}
