#include "report/markup.h"

void markup_append(GString *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, text);
}

char *markup_quantity(double number) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t power = 0;
    for (; number >= 999.5 && power + 1 < G_N_ELEMENTS(prefixes); power++) number /= 1000;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, "%.3g", number), prefixes[power],
                       NULL);
}
