/* A driver is drivers/js/serve.js, joined to the few expressions that a profile gives for reading,
 * writing and making realms. */
#include "lang/js/engines/driver.h"

#include <string.h>

#include "base/asset.h"
#include "base/words.h"
#include "target/scratch.h"

enum { LONGEST_ESCAPE = 12, REQUEST_FRAMING = 20 };

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Returns how many bytes it took. */
static size_t append_escape(GString *out, const char *text, size_t size) {
    if (*text == '"' || *text == '\\' || *text == '\n') {
        g_string_append_c(out, '\\');
        g_string_append_c(out, *text == '\n' ? 'n' : *text);
        return 1;
    }
    gunichar point = *text ? g_utf8_get_char_validated(text, (gssize)size) : 0;
    bool valid = point <= 0x10FFFF;
    if (valid && point > 0xFFFF)
        g_string_append_printf(out, "\\u%04x\\u%04x", 0xD7C0 + (point >> 10),
                               0xDC00 + (point & 0x3FF));
    else
        g_string_append_printf(out, "\\u%04x", valid ? point : 0xFFFD);
    return valid ? (size_t)g_unichar_to_utf8(point, NULL) : 1;
}

/* Stops once the literal has about `room` bytes, and returns how much of the text is in it. */
static size_t append_piece(GString *out, const char *text, size_t size, size_t room) {
    size_t done = 0, start = out->len;
    g_string_append_c(out, '"');
    while (done < size && out->len - start < room) {
        size_t run = 0, most = MIN(size - done, room - (out->len - start));
        while (run < most && is_plain(text[done + run])) run++;
        g_string_append_len(out, text + done, (gssize)run);
        done += run ? run : append_escape(out, text + done, size - done);
    }
    g_string_append_c(out, '"');
    return done;
}

void js_append_literal(GString *out, const char *text, size_t size) {
    append_piece(out, text, size, SIZE_MAX);
}

void js_append_names(GString *out, const Profile *profile, const char *group, const char *key) {
    g_auto(GStrv) names = profile_words(profile, group, key);
    g_string_append_c(out, '[');
    for (GStrv name = names; *name; name++) {
        if (name != names) g_string_append(out, ", ");
        js_append_literal(out, *name, strlen(*name));
    }
    g_string_append_c(out, ']');
}

void js_driver_request(const Engine *engine, const GString *source, Realm realm, GString *request) {
    size_t room =
        engine->longest_line ? engine->longest_line - LONGEST_ESCAPE - REQUEST_FRAMING : SIZE_MAX;
    size_t done = 0;
    do {
        if (!engine->reads_lines) g_string_append(request, "quarrel(\"");
        size_t letter = request->len;
        g_string_append(request, engine->reads_lines ? "+" : "+\", ");
        done += append_piece(request, source->str + done, source->len - done, room);
        if (done == source->len) request->str[letter] = (char)realm;
        g_string_append(request, engine->reads_lines ? "\n" : ")\n");
    } while (done < source->len);
}

static void append_host(GString *script, const Profile *profile) {
    static const char *const methods[][2] = {
        {"read", ""},       {"write", "text"},        {"realm", "bare"},
        {"drain", "realm"}, {"run", "realm, source"}, {"later", "next"},
        {"guard", "next"},
    };
    g_autofree char *setup = profile_value(profile, "driver", "setup");
    g_string_append_printf(script, "%s;\nreturn {\n", setup ? setup : "");
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autofree char *body = profile_value(profile, "driver", methods[i][0]);
        if (body && *body)
            g_string_append_printf(script, "%s: function (%s) { return %s; },\n", methods[i][0],
                                   methods[i][1], body);
    }
    g_string_append_printf(script, "token: \"%s\", limits: ", runner_token());
    js_append_exhaustion(script, profile);
    g_string_append(script, "};\n");
}

bool js_driver_install(const Engine *engine, char *const *serve, Implementation *implementation,
                       GError **error) {
    g_autoptr(GString) script = g_string_new("(function (host, global) {\n");
    g_string_append(script, asset_find("drivers/js/serve.js")->text);
    /* The host's own print() is kept, since cases get another. */
    g_string_append(script, "})((function (print) {\n\"use strict\";\n");
    append_host(script, engine->profile);
    g_string_append(script, "})(this && this.print), Function(\"return this\")());\n");

    g_autofree char *name = g_strdup_printf("serve-%08x.js", g_string_hash(script));
    const char *path = scratch_keep(name, script->str, script->len, error);
    if (!path) return false;

    g_auto(GStrv) filled = words_fill(serve, path);
    words_append(&implementation->serve, filled);
    g_auto(GStrv) environment = profile_words(engine->profile, "driver", "environment");
    implementation->serve_environment = words_fill(environment, path);
    implementation->channel = CHANNEL_PIPE;
    implementation->lacks_realms = !engine->has_realms;
    /* Its answer tells start-up from the first case, which may hang. */
    implementation->greeting = g_string_new("");
    js_driver_request(engine, &(GString){""}, REALM_SHARED, implementation->greeting);
    implementation->restart_after =
        g_key_file_get_integer(engine->profile->keys, "driver", "restart_after", NULL);
    return true;
}

static char *code_to_run(const Profile *profile, const char *before, const char *after) {
    g_autofree char *shim = profile_value(profile, "shell", "shim");
    g_autofree char *script = profile_value(profile, "shell", "script");
    g_autofree char *source = profile_value(profile, "shell", "source");
    GString *code = g_string_new(shim);
    g_string_append_printf(code, "%s%s(", shim ? " " : "", script ? script : "(0, eval)");
    if (*before) {
        js_append_literal(code, before, strlen(before));
        g_string_append_printf(code, " + %s + ", source);
        js_append_literal(code, after, strlen(after));
    } else {
        g_string_append(code, source ? source : "");
    }
    g_string_append_c(code, ')');
    return g_string_free(code, FALSE);
}

GStrv js_driver_command(const Profile *profile, const char *before, const char *after) {
    g_auto(GStrv) words = profile_words(profile, "shell", *before ? "evaluate" : "command");
    g_autofree char *code = code_to_run(profile, before, after);
    return *words ? words_replace(words, "CODE", code) : NULL;
}

GStrv js_driver_module_command(const Profile *profile) {
    g_autofree char *shim = profile_value(profile, "shell", "shim");
    g_auto(GStrv) words = profile_words(profile, "shell", "module");
    return *words ? words_replace(words, "SHIM", shim ? shim : "") : NULL;
}

void js_append_evaluation(GString *script, const Profile *profile, const GString *source) {
    g_autofree char *run = profile_value(profile, "shell", "script");
    g_string_append_printf(script, "%s(", run ? run : "(0, eval)");
    js_append_literal(script, source->str, source->len);
    g_string_append_c(script, ')');
}

Printed js_printed(const Engine *engine, const Outcome *outcome) {
    Printed printed = {outcome->output->str, outcome->output->len};
    const char *token = runner_token();
    size_t token_size = strlen(token);
    const char *mark = memmem(printed.start, printed.size, token, token_size);
    if (mark && mark[token_size] == ':') {
        const char *start = mark + token_size + 1;
        return (Printed){start, printed.size - (size_t)(start - printed.start)};
    }
    if (engine->banner && g_str_has_prefix(printed.start, engine->banner)) {
        printed.start += strlen(engine->banner);
        printed.size -= strlen(engine->banner);
    }
    if (engine->uncaught && outcome->end != END_CLEAN) {
        g_autoptr(GMatchInfo) match = NULL;
        int start;
        if (g_regex_match_full(engine->uncaught, printed.start, (gssize)printed.size, 0, 0, &match,
                               NULL) &&
            g_match_info_fetch_pos(match, 0, &start, NULL))
            printed.size = (size_t)start;
    }
    return printed;
}
