#include "target/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* By way of high numbers, since one of ours may be the number that another should get. */
static bool place_descriptors(const Spawn *plan) {
    int moved[DESCRIPTORS_MAX], high = 0;
    for (size_t i = 0; i < plan->descriptor_count; i++)
        high = MAX(high, plan->descriptors[i].theirs + 1);
    for (size_t i = 0; i < plan->descriptor_count; i++) {
        moved[i] = fcntl(plan->descriptors[i].ours, F_DUPFD_CLOEXEC, high);
        if (moved[i] >= 0) continue;
        errno = EMFILE; /* also why ours could not be opened, or `high` is out of range */
        return false;
    }
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    for (size_t i = 0; i < plan->descriptor_count; i++)
        if (dup2(moved[i], plan->descriptors[i].theirs) < 0) return false;
    return true;
}

/* Runs in the parent's memory, so only system calls. Returns only on failure. */
static void become(const Spawn *plan, pid_t parent) {
    setpgid(0, 0);
    *plan->listing = getpid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) return;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (plan->folder && chdir(plan->folder) < 0) return;
    if (plan->confinement && !confinement_enter(plan->confinement)) return;
    if (!place_descriptors(plan)) return;

    static const int changed[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(changed); i++) signal(changed[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(plan->program, plan->words, plan->environment);
}

pid_t spawn(const Spawn *plan) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int failure = 0;
    pid_t parent = getpid();
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    pid_t pid = vfork();
    if (pid == 0) {
        become(plan, parent);
        failure = errno;
        _exit(127);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    if (pid < 0) failure = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure) return pid;
    if (pid > 0) waitpid(pid, NULL, 0);
    errno = failure;
    return -1;
}
