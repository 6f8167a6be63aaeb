#include "lang/pickle/globals.h"

#include "lang/pickle/value.h"

static Slice unquoted(Slice string) {
    return (Slice){string.text + 1, MAX(string.size, 2) - 2};
}

bool globals_next(Slice *list, Global *global) {
    const char *start = list->text;
    Slice module, name;
    if (!value_next_string(list, &module)) return false;
    bool opens = module.text > start + 1 && strchr("([", module.text[-1]); /* not the list itself */
    bool pair = opens && value_next_string(list, &name);
    *global = (Global){unquoted(module), pair ? unquoted(name) : (Slice){0}};
    return true;
}

static bool is_joined_from(Slice joined, Global pair) {
    if (slice_starts(joined, "sha256:")) return true;
    size_t split = pair.module.size;
    return joined.size > split && joined.text[split] == ' ' &&
           slice_equal((Slice){joined.text, split}, pair.module) &&
           slice_equal((Slice){joined.text + split + 1, joined.size - split - 1}, pair.name);
}

static bool is_same(Global a, Global b) {
    if (a.name.text && b.name.text)
        return slice_equal(a.module, b.module) && slice_equal(a.name, b.name);
    if (!a.name.text && !b.name.text) return slice_equal(a.module, b.module);
    return a.name.text ? is_joined_from(b.module, a) : is_joined_from(a.module, b);
}

bool globals_have(Slice list, Global global) {
    if (slice_starts(list, "sha256:")) return true;
    for (Global each; globals_next(&list, &each);)
        if (is_same(each, global)) return true;
    return false;
}

bool globals_equal(Slice a, Slice b) {
    if (slice_equal(a, b)) return true;
    if (slice_starts(a, "sha256:") || slice_starts(b, "sha256:")) return false;
    for (Global left, right;;) {
        bool more_left = globals_next(&a, &left), more_right = globals_next(&b, &right);
        if (!more_left || !more_right) return more_left == more_right;
        if (!is_same(left, right)) return false;
    }
}
