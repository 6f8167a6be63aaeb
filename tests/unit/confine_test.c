/* Each thing that confinement forbids is first shown to work without it. The file, the listener and
 * the process that are aimed at are this test's own. It all runs again as on each older kernel. */
#include "unit.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "target/crash.h"
#include "target/crash/debugger.h"

enum { NOBODY = 65534 };

typedef struct {
    long abi; /* the newest Landlock ABI that the kernel admits to; 0 for its own */
    bool ordinary_user, listener_taken;
} Machine;

static Machine machine;
static long (*real_syscall)(long, ...);

/* Replaces the C library's, to make the kernel seem that of `machine`. Like that one, it reads
 * arguments that may not have been passed. */
__attribute__((no_sanitize_address)) long syscall(long number, ...) {
    if (!real_syscall) real_syscall = dlsym(RTLD_NEXT, "syscall");
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < G_N_ELEMENTS(a); i++) a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (machine.listener_taken && number == SYS_seccomp &&
        (a[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER)) {
        errno = EBUSY;
        return -1;
    }
    long result = real_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    bool asks_version = number == SYS_landlock_create_ruleset && !a[0];
    return asks_version && machine.abi ? MIN(result, machine.abi) : result;
}

static bool succeeds(const char *script, bool confined) {
    g_auto(Outcome) outcome = outcome_blank();
    Launch launch = {(char *[]){"/usr/bin/python3", "-S", "-c", (char *)script, NULL},
                     .folder = "/"};
    assert_true(process_run(&launch, &(Limits){.confined = confined}, &outcome, NULL));
    return outcome.end == END_CLEAN;
}

G_GNUC_PRINTF(1, 2) static void expect_forbidden(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (succeeds(script, true)) fail_msg("allowed: %s", script);
    if (!succeeds(script, false)) fail_msg("fails even unconfined: %s", script);
}

TEST(only_the_scratch_folder_is_writable) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    assert_true(succeeds("import os; open(os.environ['TMPDIR'] + '/mine', 'w').write('x')", true));
    expect_forbidden("open('%s/file', 'w').write('x')", folder);
    expect_forbidden("open('%s/file', 'a').write('x')", folder);
    expect_forbidden("import os; os.truncate('%s/file', 0)", folder);
    expect_forbidden("import os; os.open('%s/file', os.O_RDONLY | os.O_TRUNC)", folder);
    expect_forbidden("import os; os.chmod('%s/file', 0o600)", folder);
    expect_forbidden("import os; os.rename('%s/file', '%s/other')", folder, folder);
    expect_forbidden("import os; os.remove('%s/other')", folder);
    file_remove_tree(folder);
}

TEST(a_loopback_listener_is_out_of_reach) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener, 4), 0);
    getsockname(listener, (struct sockaddr *)&address, &size);
    expect_forbidden("import socket; socket.create_connection(('127.0.0.1', %d))",
                     ntohs(address.sin_port));
    close(listener);
}

TEST(another_process_cannot_be_signalled) {
    pid_t helper = fork();
    if (helper == 0) {
        setpgid(0, 0);
        execlp("sleep", "sleep", "30", NULL);
    }
    setpgid(helper, helper);
    struct pollfd death = {syscall(SYS_pidfd_open, helper, 0), POLLIN};
    expect_forbidden("import os; os.killpg(%d, 0)", helper);
    expect_forbidden("import ctypes; assert ctypes.CDLL(None).tgkill(%d, %d, 0) == 0", helper,
                     helper);
    expect_forbidden("import os; os.kill(%d, %d)", helper, SIGTERM);
    assert_int_equal(poll(&death, 1, 10000), 1);
    close(death.fd);
    assert_true(succeeds("import os; os.kill(os.getpid(), 0)", true));
}

/* Otherwise abort() behind a wrapper script ends in SIGSEGV. */
TEST(a_child_can_abort) {
    const char *script = "import os; os.fork() or os.abort(); assert os.wait()[1] & 127 == 6";
    assert_int_equal(succeeds(script, true), !machine.listener_taken);
}

/* gdb stops a program's other threads by signalling them. */
static void expect_stack(void) {
    char *script = "import _thread, os, time; _thread.start_new(os.abort, ()); time.sleep(30)";
    char *words[] = {"/usr/bin/python3", "-S", "-c", script, NULL};
    Limits limits = {.confined = true};
    g_auto(Outcome) outcome = outcome_blank();
    assert_true(process_run(&(Launch){words}, &limits, &outcome, NULL));
    g_auto(Crash) crash;
    crash_read(&crash, &outcome, NULL);
    assert_int_equal(crash.frames->len, 0);
    crash_debug(&crash, words, NULL, NULL, &limits);
    assert_non_null(strstr(crash.report, "received signal SIGABRT"));
    assert_true(crash.frames->len > 2);
}

static void expect_complaint(void) {
    g_autoptr(GError) error = NULL;
    assert_false(debugger_check(&(Limits){.confined = true}, &error));
    assert_non_null(strstr(error->message, "gdb gives no stack when confined: "));
}

TEST(a_crash_gets_its_stack_or_the_want_is_noticed) {
    (machine.listener_taken ? expect_complaint : expect_stack)();
}

TEST(the_process_group_cannot_be_left) {
    expect_forbidden("import os; os.fork() and os._exit(os.wait()[1] >> 8); os.setsid()");
}

TEST(the_environment_is_cleared) {
    g_setenv("SECRET", "1", TRUE);
    expect_forbidden("import os; os.environ['SECRET']");
}

static int test_machine(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_scratch_folder_is_writable),
        cmocka_unit_test(a_loopback_listener_is_out_of_reach),
        cmocka_unit_test(another_process_cannot_be_signalled),
        cmocka_unit_test(a_child_can_abort),
        cmocka_unit_test(a_crash_gets_its_stack_or_the_want_is_noticed),
        cmocka_unit_test(the_process_group_cannot_be_left),
        cmocka_unit_test(the_environment_is_cleared),
    };
    if (machine.ordinary_user && geteuid() == 0) {
        if (setgid(NOBODY) < 0 || setuid(NOBODY) < 0) return 1;
        prctl(PR_SET_DUMPABLE, 1); /* as after a login; LeakSanitizer needs it */
        g_unsetenv("TMPDIR");
    }
    print_message("Landlock ABI %ld, as user %d\n",
                  syscall(SYS_landlock_create_ruleset, NULL, 0, 1), geteuid());
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The kernel is probed once, so each machine gets a process. */
int main(void) {
    static const Machine machines[] = {
        {1}, {2, .ordinary_user = true},  {3}, {4},
        {5}, {2, .listener_taken = true}, {0}, {0, .ordinary_user = true},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        machine = machines[i];
        pid_t child = fork();
        if (child == 0) return test_machine();
        int status = 1;
        waitpid(child, &status, 0);
        failures += status != 0;
    }
    return failures;
}
