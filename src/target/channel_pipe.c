/* A driver on standard input and output. A whole batch is written at once, and replies are counted
 * as they come, so the first request without one is the one that killed the process. */
#include "target/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "target/reply.h"

enum { PIPE_SIZE = 256 << 10 };

typedef struct {
    int input;
    GString *outbox;
    const char *unsent;
    size_t unsent_size;
} Pipe;

static void post(Pipe *pipe, Batch batch) {
    const GString *all = batch.requests[0]; /* a lone request may be huge, so it is not copied */
    if (batch.count > 1) {
        all = g_string_truncate(pipe->outbox, 0);
        for (size_t i = 0; i < batch.count; i++)
            g_string_append_len(pipe->outbox, batch.requests[i]->str, batch.requests[i]->len);
    }
    pipe->unsent = all->str;
    pipe->unsent_size = all->len;
}

static void send_more(Pipe *pipe) {
    ssize_t sent = pipe->unsent_size ? write(pipe->input, pipe->unsent, pipe->unsent_size) : 0;
    if (sent < 0 && errno != EAGAIN) sent = pipe->unsent_size; /* it has closed its input */
    pipe->unsent += MAX(sent, 0);
    pipe->unsent_size -= MAX(sent, 0);
}

typedef struct {
    Batch batch;
    size_t answered;
    gint64 since; /* the last reply */
    bool wants_restart;
} Exchange;

/* Replies that arrive together share the time that they took. */
static void take_replies(Child *child, Exchange *exchange) {
    size_t first = exchange->answered, taken = 0;
    const char *token = runner_token();
    Reply reply;
    while (exchange->answered < exchange->batch.count && !exchange->wants_restart &&
           reply_find(&reply, child->output->str + taken, child->output->len - taken, token)) {
        Outcome *outcome = exchange->batch.outcomes[exchange->answered++];
        g_string_append_len(outcome->output, child->output->str + taken, reply.size);
        outcome->end = reply.end;
        exchange->wants_restart = reply.wants_restart;
        taken += reply.length;
    }
    if (!taken) return;
    g_string_erase(child->output, 0, taken);
    watch_progress(&child->watch);
    gint64 now = g_get_monotonic_time(), cpu_time = child_take_cpu_time(child);
    gint64 count = (gint64)(exchange->answered - first);
    for (size_t i = first; i < exchange->answered; i++) {
        exchange->batch.outcomes[i]->microseconds = (now - exchange->since) / count;
        exchange->batch.outcomes[i]->cpu_time = cpu_time / count;
    }
    exchange->since = now;
}

/* END_CLEAN once every request is answered or a restart is asked for; else what went wrong. */
static End converse(Runner *runner, Exchange *exchange, gint64 timeout) {
    Pipe *pipe = runner->link;
    Child *child = &runner->child;
    post(pipe, exchange->batch);
    exchange->since = g_get_monotonic_time();
    g_string_truncate(child->log, 0);
    watch_progress(&child->watch);
    for (End end = END_CLEAN;;) {
        if (exchange->answered == exchange->batch.count || exchange->wants_restart)
            return END_CLEAN;
        if (end != END_CLEAN) return end;
        if (child_flooded(child)) return END_EXHAUSTED;
        send_more(pipe);
        struct pollfd room = {pipe->input, POLLOUT};
        end = child_wait(child, pipe->unsent_size ? &room : NULL, timeout);
        size_t before = exchange->answered;
        take_replies(child, exchange);
        if (end == END_HUNG && exchange->answered > before) end = END_CLEAN;
    }
}

static bool greet(Runner *runner, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    Exchange exchange = {{&runner->implementation->greeting, (Outcome *[]){&outcome}, 1}};
    End end = converse(runner, &exchange, runner_patience(runner));
    return end == END_CLEAN || runner_fail(runner, end, "did not start its driver", error);
}

static bool open_pipe(Runner *runner, GError **error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, "cannot make a pipe: %s", error_advice("lower -j"));
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);
    runner->link = g_memdup2(&(Pipe){ends[1], g_string_new("")}, sizeof(Pipe));
    bool launched = runner_launch(runner, &(Wiring){.input = ends[0]}, (Launch){0}, error);
    close(ends[0]);
    return launched && (!runner->implementation->greeting || greet(runner, error));
}

static size_t exchange_batch(Runner *runner, Batch batch) {
    if (runner->suspects) batch.count = 1;
    runner->suspects -= runner->suspects > 0;
    bool starting = !runner->served && !runner->implementation->greeting;
    Exchange exchange = {batch};
    End end =
        converse(runner, &exchange, starting ? runner_patience(runner) : runner->limits.timeout);
    runner->is_spent = exchange.wants_restart;
    if (end == END_CLEAN) return exchange.answered;

    size_t unanswered = batch.count - exchange.answered;
    if (runner->implementation->holds_replies && unanswered > 1) {
        runner->suspects = unanswered;
        child_end(&runner->child, end, NULL);
        return exchange.answered;
    }
    Outcome *culprit = batch.outcomes[exchange.answered];
    culprit->microseconds = g_get_monotonic_time() - exchange.since;
    child_end(&runner->child, end, culprit);
    runner->suspects = 0;
    return exchange.answered + 1;
}

static void hang_up(Runner *runner) {
    close_descriptor(&((Pipe *)runner->link)->input);
}

static void close_pipe(Runner *runner) {
    Pipe *pipe = runner->link;
    close_descriptor(&pipe->input);
    g_string_free(pipe->outbox, TRUE);
    g_free(pipe);
}

const Channel pipe_channel = {open_pipe, exchange_batch, hang_up, close_pipe};
