/* The rules that are written in C, by the names that templates call them. */
#include "lang/js/gen/generator.h"

static const struct {
    const char *name;
    Native *write;
} natives[] = {
    {"", NULL},
};

Native *js_native(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(natives); i++)
        if (g_str_equal(natives[i].name, name)) return natives[i].write;
    return NULL;
}
