#include "target/wrapper.h"

#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/file.h"
#include "target/scratch.h"

enum { PROBE_TIMEOUT = 30 * G_USEC_PER_SEC, EVENTS_MAX = 16 };

static bool is_script(const char *path) {
    char start[2];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool is = read(file, start, sizeof start) == sizeof start && !memcmp(start, "#!", sizeof start);
    close(file);
    return is;
}

/* "./wrapper", or "sh wrapper". */
static bool is_wrapper(char *const *launcher) {
    return is_script(launcher[0]) ||
           (launcher[1] && g_file_test(launcher[1], G_FILE_TEST_IS_REGULAR));
}

/* Closes are watched too, because the kernel merges equal events that follow each other. */
static unsigned count_opens(const char *path, const Launch *launch, const Limits *limits) {
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watch < 0) return 0;
    inotify_add_watch(watch, path, IN_OPEN | IN_CLOSE);
    g_auto(Outcome) outcome = outcome_blank();
    process_run(launch, limits, &outcome, NULL);

    unsigned opens = 0;
    struct inotify_event event;
    for (int i = 0; i < EVENTS_MAX && read(watch, &event, sizeof event) > 0; i++)
        if (event.mask & IN_OPEN) opens++;
    close(watch);
    return opens;
}

bool wrapper_reads_cases(const Implementation *implementation, const Limits *limits) {
    g_autofree char *folder = is_wrapper(implementation->launcher) ? scratch_folder(NULL) : NULL;
    if (!folder) return false;
    g_autofree char *path = g_build_filename(folder, "case.js", NULL);
    g_auto(GStrv) words = implementation_line(implementation, implementation->command, path);
    Launch launch = {words, implementation->environment};
    Limits patient = {PROBE_TIMEOUT, .confined = limits->confined};
    bool reads = file_write(path, "1;\n", 3, NULL) && count_opens(path, &launch, &patient) > 1;
    file_remove_tree(folder);
    return reads;
}
