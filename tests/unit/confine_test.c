/* Each thing that confinement forbids is first shown to work without it. The file, the listener and
 * the process that are aimed at are this test's own. */
#include "unit.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "target/process.h"

enum { NOBODY = 65534 };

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
    if (helper == 0) execlp("sleep", "sleep", "30", NULL);
    struct pollfd death = {syscall(SYS_pidfd_open, helper, 0), POLLIN};
    expect_forbidden("import os; os.kill(%d, %d)", helper, SIGTERM);
    assert_int_equal(poll(&death, 1, 10000), 1);
    close(death.fd);
    assert_true(succeeds("import os; os.kill(os.getpid(), 0)", true));
}

TEST(the_process_group_cannot_be_left) {
    expect_forbidden("import os; os.fork() and os._exit(os.wait()[1] >> 8); os.setsid()");
}

TEST(the_environment_is_cleared) {
    g_setenv("SECRET", "1", TRUE);
    expect_forbidden("import os; os.environ['SECRET']");
}

static int run_as(const char *name) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_scratch_folder_is_writable),
        cmocka_unit_test(a_loopback_listener_is_out_of_reach),
        cmocka_unit_test(another_process_cannot_be_signalled),
        cmocka_unit_test(the_process_group_cannot_be_left),
        cmocka_unit_test(the_environment_is_cleared),
    };
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

/* Root runs them as an ordinary user too. */
int main(void) {
    int status = 0;
    pid_t child = geteuid() == 0 ? fork() : -1;
    if (child == 0) {
        if (setgid(NOBODY) < 0 || setuid(NOBODY) < 0) return 1;
        prctl(PR_SET_DUMPABLE, 1); /* as after a login; LeakSanitizer needs it */
        g_unsetenv("TMPDIR");
        return run_as("as an ordinary user");
    }
    if (child > 0) waitpid(child, &status, 0);
    return run_as("as the caller") || status;
}
