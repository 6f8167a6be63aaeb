#include "base/error.h"

#include <errno.h>

#include "base/text.h"

bool error_set(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("quarrel"), 0, format, arguments));
    va_end(arguments);
    return false;
}

const char *error_advice(const char *remedy) {
    int number = errno;
    if (number == EMFILE) remedy = "raise `ulimit -n`, or lower -j";
    if (number == EAGAIN) remedy = "raise `ulimit -u`, or lower -j";
    if (number == ENOSPC || number == EDQUOT) remedy = "free some space";
    g_autofree char *advice = g_strjoin("; ", g_strerror(number), remedy, NULL);
    return text_intern(advice);
}
