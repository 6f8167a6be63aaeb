#include "target/warden.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/locked.h"

enum { GROUPS_MAX = 16384, RESERVED = -1 };

static struct {
    char *folder;
    _Atomic pid_t *groups; /* shared with the warden */
    pid_t pid;
    int lifeline; /* the warden acts when this closes */
} warden;

/* Forked from a process with threads, so only system calls from here on. */
static _Noreturn void keep_watch(int lifeline) {
    setsid();
    prctl(PR_SET_NAME, "warden");
    dup2(lifeline, STDIN_FILENO);
    close_range(STDIN_FILENO + 1, ~0U, 0);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    for (size_t i = 0; i < GROUPS_MAX; i++)
        if (warden.groups[i] > 0) kill(-warden.groups[i], SIGKILL);
    execle("/bin/sh", "sh", "-c",
           "exec /bin/rm -rf --one-file-system -- \"$0\" /dev/shm/\"${0##*/}\"-*", warden.folder,
           NULL, (char *[]){NULL});
    _exit(1);
}

static void dismiss(void) {
    close(warden.lifeline);
    waitpid(warden.pid, NULL, 0);
}

/* Many workers with several targets each need more descriptors than the usual soft limit. */
static void prepare_for_children(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that what a target forks is waited for, and counted */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 8 * GROUPS_MAX));
    setrlimit(RLIMIT_NOFILE, &files);
}

static bool start(GError **error) {
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "quarrel-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return error_set(error, "cannot make a folder in %s: %s", g_get_tmp_dir(),
                         error_advice("set TMPDIR to another"));
    prepare_for_children();
    warden.folder = g_canonicalize_filename(folder, NULL);
    warden.groups = mmap(NULL, GROUPS_MAX * sizeof(pid_t), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    if (warden.groups == MAP_FAILED || pipe2(ends, O_CLOEXEC) < 0 || (warden.pid = fork()) < 0) {
        g_clear_pointer(&warden.folder, g_free);
        return error_set(error, "cannot start a process: %s", error_advice(NULL));
    }
    if (warden.pid == 0) keep_watch(ends[0]);
    close(ends[0]);
    warden.lifeline = ends[1];
    atexit(dismiss);
    return true;
}

/* The name is public by now, so what stands there must be our own. */
static bool restore_folder(GError **error) {
    struct stat status;
    if (access(warden.folder, F_OK) < 0) g_mkdir_with_parents(warden.folder, 0700);
    if (lstat(warden.folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
        return true;
    return error_set(error, "%s was taken away during the run; run again to continue",
                     warden.folder);
}

const char *warden_folder(GError **error) {
    static GMutex mutex;
    LOCKED(&mutex);
    return (warden.folder ? restore_folder : start)(error) ? warden.folder : NULL;
}

char *warden_shared_memory_name(GError **error) {
    static atomic_uint named;
    const char *folder = warden_folder(error);
    return folder ? g_strdup_printf("%s-%u", strrchr(folder, '/') + 1, named++) : NULL;
}

_Atomic pid_t *warden_reserve(GError **error) {
    if (!warden_folder(error)) return NULL;
    for (size_t i = 0; i < GROUPS_MAX; i++) {
        pid_t vacant = 0;
        if (atomic_compare_exchange_strong(&warden.groups[i], &vacant, RESERVED))
            return &warden.groups[i];
    }
    error_set(error, "more than %d processes at once; lower -j", GROUPS_MAX);
    return NULL;
}

static bool is_listed(pid_t pid) {
    for (size_t i = 0; i < GROUPS_MAX; i++)
        if (warden.groups[i] == pid) return true;
    return false;
}

void warden_reap_strays(void) {
    for (;;) {
        siginfo_t dead = {0};
        waitid(P_ALL, 0, &dead, WEXITED | WNOHANG | WNOWAIT);
        if (!dead.si_pid || is_listed(dead.si_pid)) return;
        waitpid(dead.si_pid, NULL, WNOHANG);
    }
}
