/* The C loader gives addresses. addr2line spends nearly all its time on reading the debug
 * information, so one is kept running for each binary. */
#include "lang/pickle/source.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/locked.h"
#include "target/child.h"

enum { PATIENCE = 20 * G_USEC_PER_SEC };

/* Every question ends in an address that is nowhere, whose answer shows that the rest is whole. */
#define LAST_ADDRESS "ffffffff"
#define LAST_ANSWER LAST_ADDRESS "\n??\n??:0\n"

typedef struct {
    Child child;
    int input;
} SourceResolver;

struct Sources {
    GMutex mutex;
    GHashTable *resolvers; /* by binary */
};

static void resolver_stop(SourceResolver *resolver) {
    if (resolver->child.pid) close(resolver->input);
    child_end(&resolver->child, END_SKIPPED, NULL);
}

static void resolver_free(void *resolver) {
    resolver_stop(resolver);
    g_free(resolver);
}

static bool resolver_start(SourceResolver *resolver, char *binary) {
    static const Limits none;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) return false;
    Launch launch = {(char *[]){"addr2line", "-a", "-f", "-i", "-e", binary, NULL}};
    bool started = child_start(&resolver->child, &launch, &(Wiring){ends[0]}, &none, NULL);
    close(ends[0]);
    if (!started) close(ends[1]);
    resolver->input = ends[1];
    return started;
}

/* The answer stays in the child's output. */
static bool resolver_ask(SourceResolver *resolver, char *binary, Slice addresses) {
    Child *child = &resolver->child;
    if (!child->pid && !resolver_start(resolver, binary)) return false;
    g_autofree char *question = g_strdup_printf("%.*s " LAST_ADDRESS " ", SLICE_FORMAT(addresses));
    g_string_truncate(child->output, 0);
    watch_progress(&child->watch);
    bool alive = write(resolver->input, g_strdelimit(question, " ", '\n'), strlen(question)) > 0;
    while (alive && !g_str_has_suffix(child->output->str, LAST_ANSWER))
        alive = child_wait(child, NULL, PATIENCE) == END_CLEAN;
    if (!alive) resolver_stop(resolver);
    return alive;
}

/* The innermost line of _pickle.c that is not in a helper shared by many opcodes. */
static char *first_own_line(const char *answer) {
    g_auto(GStrv) lines = g_strsplit(answer, "\n", 0);
    for (GStrv line = lines; line[0] && line[1]; line++) {
        const char *place = strstr(line[1], "_pickle.c:");
        if (place && g_str_has_prefix(line[0], "load") &&
            g_ascii_isdigit(place[strlen("_pickle.c:")]))
            return g_strndup(place, strcspn(place, " "));
    }
    return g_strdup("");
}

Sources *sources_new(void) {
    Sources *sources = g_new0(Sources, 1);
    g_mutex_init(&sources->mutex);
    sources->resolvers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, resolver_free);
    return sources;
}

void sources_free(Sources *sources) {
    g_hash_table_unref(sources->resolvers);
    g_mutex_clear(&sources->mutex);
    g_free(sources);
}

char *sources_line(Sources *sources, const Reading *reading) {
    Slice line = reading->fields[FIELD_LINE], site = reading->fields[FIELD_SITE];
    if (line.size || !site.size) return g_strdup_printf("%.*s", SLICE_FORMAT(line));
    g_autofree char *binary = g_strdup_printf("%.*s", SLICE_FORMAT(reading->fields[FIELD_BINARY]));
    LOCKED(&sources->mutex);
    SourceResolver *resolver = g_hash_table_lookup(sources->resolvers, binary);
    if (!resolver)
        g_hash_table_insert(sources->resolvers, g_strdup(binary),
                            resolver = g_new0(SourceResolver, 1));
    /* A process dies with the thread that started it, so one that was kept may be gone. */
    bool answered = (resolver->child.pid && resolver_ask(resolver, binary, site)) ||
                    resolver_ask(resolver, binary, site);
    return first_own_line(answered ? resolver->child.output->str : "");
}
