/* A test while it is being changed. Changes hang on its syntax nodes, so they nest, and the tree
 * stays valid until the whole is written out. */
#pragma once

#include "lang/js/gen/seeds/seeds.h"
#include "lang/js/syntax/scope.h"

typedef struct {
    const Seed *seed;
    JsTree *tree;
    JsScopes *scopes;
    struct DraftChange **changes; /* by node; NULL where there is none */
} Draft;

/* draft.c */

Draft *draft_new(const Seed *seed);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Around whatever stands for the node so far. */
void draft_wrap(Draft *draft, const JsNode *node, const char *before, const char *after);

/* Puts `text` in place of the node's first `size` bytes, and of any changes within them. */
void draft_replace(Draft *draft, const JsNode *node, size_t size, const char *text);

/* Whether nothing but a semicolon stands for it. */
bool draft_is_deleted(const Draft *draft, const JsNode *node);

/* Appends a node with its changes. */
void draft_write(const Draft *draft, const JsNode *node, GString *out);

/* In the rows of seeds.rules these stand for the code that is changed, for it as a string, and for
 * a piece of another test. */
#define SEED_CODE "__CODE__"
#define SEED_TEXT "__TEXT__"
#define SEED_PIECE "__PIECE__"

/* Wraps the node in `text` where that has SEED_CODE or SEED_TEXT, and else replaces it. */
void draft_apply(Draft *draft, const JsNode *node, const char *text);

/* js_write(), but the text is returned. */
char *draft_generate(Generator *g, const char *template);

/* loops.c */

/* Keeps each loop within `node` to about so many turns. */
void draft_cap_loops(Draft *draft, Generator *g, const JsNode *node, unsigned turns);

/* Whether the node lies in the head of a loop. */
bool steers_loop(const JsNode *node);

/* variables.c */

/* The test's own variables that code at `site` can use: JsVariable. */
GPtrArray *draft_variables_at(const Draft *draft, const JsNode *site);

/* Fills a template with code that is valid at `site`, and that uses the variables there. */
char *draft_generate_at(const Draft *draft, Generator *g, const JsNode *site, const char *template);

/* A call that puts one of those variables through the steps of its own area, by seed_work.rules.
 * NULL if none has such steps. */
char *draft_generate_work(const Draft *draft, Generator *g, const JsNode *site);

/* The text of a piece of `donor`, with its variables renamed to those at `site` in `draft`. If it
 * is a statement, some declarations come with it instead. */
char *draft_transplant(Draft *donor, const JsNode *piece, const Draft *draft, const JsNode *site,
                       Choices *choices);

/* mutate.c */

/* Changes a few nodes. The tests that gave pieces are added to `donors`, and the pieces to
 * `foreign`. */
void draft_mutate(Draft *draft, Generator *g, GPtrArray *donors, GString *foreign);

/* A statement in a list that declares nothing, so that it can be dropped or repeated. */
bool is_action(const JsNode *node);

enum { PIECE_MAX = 2000 }; /* bytes that are copied from one place to another */
