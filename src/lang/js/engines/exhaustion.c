#include "lang/js/engines/exhaustion.h"

#include <string.h>

#include "lang/js/engines/driver.h"

static void add_alternative(GString *pattern, const Profile *profile, const char *key) {
    g_autofree char *value = profile_value(profile, "shell", key);
    if (value && *value) g_string_append_printf(pattern, "%s%s", pattern->len ? "|" : "", value);
}

char *js_limit_pattern(const Profile *profile, LimitKind kind) {
    const char *key = kind == LIMIT_STACK ? "stack_overflow" : "size_limit";
    g_autoptr(GString) pattern = g_string_new("");
    add_alternative(pattern, profile, key);
    g_autoptr(GPtrArray) others = pattern->len ? NULL : profile_list("js");
    for (guint i = 0; others && i < others->len; i++)
        add_alternative(pattern, others->pdata[i], key);
    return g_strdup_printf("(?:%s)", pattern->str);
}

void js_append_exhaustion(GString *script, const Profile *profile) {
    g_autofree char *stack = js_limit_pattern(profile, LIMIT_STACK);
    g_autofree char *size = js_limit_pattern(profile, LIMIT_SIZE);
    g_string_append_c(script, '[');
    js_append_literal(script, stack, strlen(stack));
    g_string_append(script, ", ");
    js_append_literal(script, size, strlen(size));
    g_string_append_c(script, ']');
}
