/* A Duktape shell for fuzzing: `host FILE` runs one script, and `host --reprl` serves a fuzzer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "duktape.h"
#include "reprl.h"

enum { EXIT_USAGE = 2 };

static void on_fatal_error(void *unused, const char *message) {
    (void)unused;
    fprintf(stderr, "FATAL ERROR: %s\n", message);
    abort();
}

static duk_ret_t print(duk_context *context) {
    duk_push_string(context, " ");
    duk_insert(context, 0);
    duk_join(context, duk_get_top(context) - 1);
    duk_size_t size;
    const char *line = duk_get_lstring(context, -1, &size);
    fwrite(line, 1, size, stdout);
    putchar('\n');
    return 0;
}

static duk_ret_t fuzzilli(duk_context *context) {
    const char *action = duk_to_string(context, 0);
    reprl_action(action, duk_to_string(context, 1));
    return 0;
}

static void define(duk_context *context, const char *name, duk_c_function function, int arity) {
    duk_push_c_function(context, function, arity);
    duk_put_global_string(context, name);
}

static bool run_script(const char *source, size_t size) {
    duk_context *context = duk_create_heap(NULL, NULL, NULL, NULL, on_fatal_error);
    define(context, "print", print, DUK_VARARGS);
    define(context, "fuzzilli", fuzzilli, 2);
    bool clean = duk_pcompile_lstring(context, 0, source, size) == 0 && duk_pcall(context, 0) == 0;
    if (!clean) fprintf(stderr, "%s\n", duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return clean;
}

static int run_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return EXIT_USAGE;
    }
    char *source;
    size_t size;
    FILE *copy = open_memstream(&source, &size);
    for (int byte; (byte = getc(file)) != EOF;) putc(byte, copy);
    fclose(copy);
    fclose(file);
    bool clean = run_script(source, size);
    free(source);
    return clean ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: %s FILE | --reprl\n", arguments[0]);
        return EXIT_USAGE;
    }
    return strcmp(arguments[1], "--reprl") == 0 ? reprl_serve(run_script) : run_file(arguments[1]);
}
