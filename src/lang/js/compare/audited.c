#include "lang/js/compare/audited.h"

#include <string.h>

#include "base/asset.h"
#include "lang/js/engines/driver.h"
#include "lang/js/syntax/patch.h"
#include "lang/js/syntax/token.h"
#include "target/runner.h"

#define WATCHER "quarrel$caught"

/* Noting an error takes no call, so it works at the very end of the stack. */
#define WATCH " " WATCHER "(" WATCHER ".thrown);"
#define GUARD_START " try {"
#define GUARD_END " catch (error) { throw " WATCHER ".thrown = error; } }"

static GArray *tokens_of_code(const GString *source) {
    GArray *tokens = js_tokens(source->str, source->len);
    JsToken *all = (JsToken *)tokens->data;
    guint kept = 0;
    for (guint i = 0; i < tokens->len; i++)
        if (all[i].kind != TOKEN_COMMENT) all[kept++] = all[i];
    return g_array_set_size(tokens, kept);
}

/* Where the script can take statements of ours: after a hashbang and directives. */
static size_t prologue_end(const char *text, const GArray *tokens) {
    size_t end = g_str_has_prefix(text, "#!") ? strcspn(text, "\n") : 0;
    for (guint i = 0; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->start < end) continue;
        if (!js_token_is(text, token, "\"use strict\"") &&
            !js_token_is(text, token, "'use strict'"))
            break;
        end = token->end;
    }
    return end;
}

static void append_auditor(GString *script, const Profile *profile, bool across_engines) {
    g_string_append_printf(script,
                           "\n;var " WATCHER " = (function (host, global) {\n%s})({clocks: ",
                           asset_find("drivers/js/audit.js")->text);
    js_append_names(script, profile, "shell", "clocks");
    g_string_append(script, ", tells: ");
    js_append_names(script, profile, "shell", "tells");
    g_string_append(script, ", limits: ");
    js_append_exhaustion(script, profile);
    g_string_append_printf(script,
                           ", token: \"%s!\", engines: %d}, Function(\"return this\")());\n",
                           runner_token(), across_engines);
}

static bool spells(const char *text, const GArray *tokens, guint index, const char *spelling) {
    return index < tokens->len &&
           js_token_is(text, &g_array_index(tokens, JsToken, index), spelling);
}

/* Copies the text from `done` on. What leaves a try or a catch block is noted, and each catch or
 * finally block, which could swallow it, first shows it to the watcher. */
static void append_watched(GString *script, const GString *source, const GArray *tokens,
                           size_t done) {
    const char *text = source->str;
    g_autoptr(GByteArray) guarded = g_byte_array_new(); /* a flag for each open brace */
    guint catch_depth = G_MAXUINT;
    for (guint i = 0; i < tokens->len; i++) {
        size_t end = g_array_index(tokens, JsToken, i).end;
        if (end <= done) continue;
        g_string_append_len(script, text + done, (gssize)(end - done));
        done = end;
        if (spells(text, tokens, i, "catch") && spells(text, tokens, i - 1, "}")) {
            catch_depth = guarded->len;
        } else if (spells(text, tokens, i, "{")) {
            bool catches = catch_depth == guarded->len && (spells(text, tokens, i - 1, ")") ||
                                                           spells(text, tokens, i - 1, "catch"));
            guint8 guards = catches || spells(text, tokens, i - 1, "try");
            if (catches) catch_depth = G_MAXUINT;
            if (catches || spells(text, tokens, i - 1, "finally")) g_string_append(script, WATCH);
            if (guards) g_string_append(script, GUARD_START);
            g_byte_array_append(guarded, &guards, 1);
        } else if (spells(text, tokens, i, "}") && guarded->len) {
            if (guarded->data[guarded->len - 1]) g_string_append(script, GUARD_END);
            g_byte_array_set_size(guarded, guarded->len - 1);
        }
    }
    g_string_append_len(script, text + done, (gssize)(source->len - done));
}

static bool is_power(const JsTree *tree, const JsNode *node) {
    const JsNode *left = js_child(node, ROLE_LEFT), *right = js_child(node, ROLE_RIGHT);
    return left && right && memmem(tree->text->str + left->end, right->start - left->end, "**", 2);
}

/* These have getters in audit.js. */
static bool is_trace_of_error(const JsTree *tree, const JsNode *node) {
    static const char *const keys[] = {"stack",     "fileName", "lineNumber", "columnNumber",
                                       "sourceURL", "line",     "column"};
    for (size_t i = 0; node->kind == NODE_PROPERTY && i < G_N_ELEMENTS(keys); i++)
        if (js_node_is(tree, node, keys[i])) return js_parent(node)->kind == NODE_MEMBER;
    return false;
}

/* Shows the auditor what no built-in is called for. */
static GString *with_hooks(const GString *source, bool across_engines) {
    g_autoptr(JsTree) tree = js_tree_parse(source->str, source->len);
    g_autoptr(Patch) patch = patch_new();
    JS_EACH_NODE (node, tree->nodes) {
        const JsNode *parent = js_parent(node);
        if (parent->kind == NODE_THROW) patch_wrap(patch, node, " " WATCHER ".raise((", "))");
        if (is_trace_of_error(tree, node)) patch_wrap(patch, node, "quarrel$", "");
        if (across_engines && node->kind == NODE_BINARY && is_power(tree, node))
            patch_wrap(patch, node, " " WATCHER ".round(", ")");
        if (across_engines && node->role == ROLE_RIGHT &&
            parent->kind == NODE_COMPOUND_ASSIGNMENT && is_power(tree, parent))
            patch_wrap(patch, node, WATCHER ".exponent(", ")");
    }
    return patch_apply(patch, source);
}

GString *js_audited(const GString *original, const Profile *profile, bool across_engines) {
    g_autoptr(GString) source = with_hooks(original, across_engines);
    g_autoptr(GArray) tokens = tokens_of_code(source);
    size_t start = prologue_end(source->str, tokens);
    GString *script = g_string_new_len(source->str, (gssize)start);
    append_auditor(script, profile, across_engines);
    append_watched(script, source, tokens, start);
    return script;
}
