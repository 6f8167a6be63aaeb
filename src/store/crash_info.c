#include "store/crash_info.h"

#include "store/crash_entry.h"
#include "store/product.h"

static GStrv lines_at(const json_t *details, const char *key) {
    return g_strsplit(json_text_at(details, key), "\n", -1);
}

static char *copy_at(const json_t *object, const char *key) {
    return g_strdup(json_string_value(json_object_get(object, key)));
}

void crash_info_init(CrashInfo *info, const Finding *finding) {
    const json_t *details = finding->details;
    gsize size = 0;
    const char *bytes = finding->reduced ? g_bytes_get_data(finding->reduced, &size) : NULL;
    g_autofree char *test = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    g_autoptr(json_t) product = product_of(finding);
    g_autofree char *log = crash_entry_stderr(finding);
    *info = (CrashInfo){
        .output = lines_at(details, "crash_stdout"),
        .log = g_strsplit(log, "\n", -1),
        .report = lines_at(details, "crash_report"),
        .test = g_strsplit_set(test, "\r\n", -1),
        .stack = json_to_words(json_object_get(details, "stack")),
        .address = copy_at(details, "crash_address"),
        .instruction = copy_at(details, "crash_instruction"),
        .product = copy_at(product, "product"),
        .platform = copy_at(product, "platform"),
        .os = copy_at(product, "os"),
        .server_stack = crash_entry_backtrace(finding),
        .server_address = crash_entry_address(finding),
    };
}

void crash_info_clear(CrashInfo *info) {
    g_strfreev(info->output);
    g_strfreev(info->log);
    g_strfreev(info->report);
    g_strfreev(info->test);
    g_strfreev(info->stack);
    g_strfreev(info->server_stack);
    g_free(info->server_address);
    g_free(info->address);
    g_free(info->instruction);
    g_free(info->product);
    g_free(info->platform);
    g_free(info->os);
}
