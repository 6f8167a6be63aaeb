#include "target/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "target/broker.h"
#include "target/process.h"

/* Newer than Debian 12's headers. */
enum { ACCESS_REFER = 1 << 13, ACCESS_TRUNCATE = 1 << 14, SCOPE_SIGNAL = 1 << 1 };
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_SCOPES = 6 };
enum { CALL_FCHMODAT2 = 452, CALL_SETXATTRAT = 463, CALL_REMOVEXATTRAT = 466 };

/* Stands in the filter for the child's pid, which is not known until it exists. */
enum { OWN_PID = 0x7e57ab1e, FILTER_MAX = 512 };

static struct {
    long abi;
    struct sock_filter filter[FILTER_MAX];
    size_t filter_length;
} kernel;

/* The kernel reads only the low half of a command. */
static void deny_command(scmp_filter_ctx filter, int call, uint32_t command) {
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), call, 1,
                     SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, command));
}

static void restrict_signals(scmp_filter_ctx filter) {
    static const char *const calls[] = {"kill", "tkill", "tgkill", "rt_sigqueueinfo",
                                        "rt_tgsigqueueinfo"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, seccomp_syscall_resolve_name(calls[i]), 1,
                         SCMP_A0(SCMP_CMP_NE, OWN_PID));
    uint32_t deny = SCMP_ACT_ERRNO(EPERM), listens = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    seccomp_rule_add(filter, deny, SCMP_SYS(pidfd_send_signal), 0);
    /* A listener of the target's own would be asked instead of the broker. */
    seccomp_rule_add(filter, deny, SCMP_SYS(seccomp), 1,
                     SCMP_A1(SCMP_CMP_MASKED_EQ, listens, listens));
    /* The owner of a descriptor gets its SIGIO. */
    static const int owners[][2] = {
        {SCMP_SYS(fcntl), F_SETOWN},   {SCMP_SYS(fcntl), F_SETOWN_EX},
        {SCMP_SYS(fcntl64), F_SETOWN}, {SCMP_SYS(fcntl64), F_SETOWN_EX},
        {SCMP_SYS(ioctl), FIOSETOWN},  {SCMP_SYS(ioctl), SIOCSPGRP},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        deny_command(filter, owners[i][0], owners[i][1]);
}

static void deny_truncation(scmp_filter_ctx filter) {
    uint32_t deny = SCMP_ACT_ERRNO(EPERM);
    seccomp_rule_add(filter, deny, SCMP_SYS(truncate), 0);
    seccomp_rule_add(filter, deny, SCMP_SYS(open), 1,
                     SCMP_A1(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, O_TRUNC));
    seccomp_rule_add(filter, deny, SCMP_SYS(openat), 1,
                     SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, O_TRUNC));
}

static void deny_calls(scmp_filter_ctx filter) {
    g_auto(GStrv) calls = g_strsplit(
        "socket io_uring_setup setsid setpgid unshare setns bpf keyctl add_key msgget semget "
        "shmget "
        "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat "
        "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr",
        " ", 0);
    uint32_t deny = SCMP_ACT_ERRNO(EPERM);
    for (GStrv call = calls; *call; call++)
        seccomp_rule_add(filter, deny, seccomp_syscall_resolve_name(*call), 0);
    seccomp_rule_add(filter, deny, SCMP_SYS(prlimit64), 1, SCMP_A0(SCMP_CMP_NE, 0));
    deny_command(filter, SCMP_SYS(ioctl), TIOCSTI);
    if (kernel.abi < ABI_TRUNCATE) deny_truncation(filter);
    if (kernel.abi < ABI_SCOPES) restrict_signals(filter);
}

static void compile_filter(void) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* By number, which libseccomp takes only while there is one architecture. */
    static const int recent[] = {CALL_FCHMODAT2, CALL_SETXATTRAT, CALL_REMOVEXATTRAT};
    for (size_t i = 0; i < G_N_ELEMENTS(recent); i++)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), recent[i], 0);
    if (seccomp_arch_native() == SCMP_ARCH_X86_64) seccomp_arch_add(filter, SCMP_ARCH_X86);
    deny_calls(filter);
    int file = memfd_create("filter", MFD_CLOEXEC);
    if (seccomp_export_bpf(filter, file) == 0) {
        ssize_t size = pread(file, kernel.filter, sizeof kernel.filter, 0);
        if (size > 0 && (size_t)size < sizeof kernel.filter)
            kernel.filter_length = size / sizeof *kernel.filter;
    }
    close(file);
    seccomp_release(filter);
}

bool process_can_confine(GError **error) {
    static gsize probed;
    if (g_once_init_enter(&probed)) {
        kernel.abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
        if (prctl(PR_GET_SECCOMP) >= 0) compile_filter();
        g_once_init_leave(&probed, 1);
    }
    return (kernel.abi > 0 && kernel.filter_length) ||
           error_set(error,
                     "this kernel cannot confine targets: it lacks %s; pass --no-sandbox to run "
                     "them unconfined",
                     kernel.abi > 0 ? "seccomp" : "Landlock");
}

static uint64_t file_writes(void) {
    return LANDLOCK_ACCESS_FS_WRITE_FILE | (kernel.abi >= ABI_TRUNCATE ? ACCESS_TRUNCATE : 0);
}

static uint64_t folder_writes(void) {
    return file_writes() | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
           LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR |
           LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
           LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
           LANDLOCK_ACCESS_FS_MAKE_SYM | (kernel.abi >= ABI_REFER ? ACCESS_REFER : 0);
}

static bool allow_writes(int ruleset, const char *path) {
    struct landlock_path_beneath_attr rule = {.parent_fd = open(path, O_PATH | O_CLOEXEC)};
    struct stat status;
    if (rule.parent_fd < 0 || fstat(rule.parent_fd, &status) < 0) return false;
    rule.allowed_access = S_ISDIR(status.st_mode) ? folder_writes() : file_writes();
    long result = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
    return result == 0;
}

bool confinement_prepare(Confinement *confinement, const char *const *writable, GError **error) {
    if (!process_can_confine(error)) return false;
    struct {
        uint64_t files, network, scopes;
    } handled = {folder_writes(), 0, kernel.abi >= ABI_SCOPES ? SCOPE_SIGNAL : 0};
    confinement->ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool ready = confinement->ruleset >= 0 && (kernel.abi >= ABI_SCOPES || broker_start());
    for (; ready && *writable; writable++) ready = allow_writes(confinement->ruleset, *writable);
    if (ready) return true;
    error_set(error, "cannot confine a target: %s",
              error_advice("pass --no-sandbox to run it unconfined"));
    confinement_release(confinement);
    return false;
}

void confinement_release(Confinement *confinement) {
    close(confinement->ruleset);
}

/* Root keeps only the power to read any file, for a target that lies in a user's home. */
static bool drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    if (syscall(SYS_capget, &header, sets) < 0) return false;
    uint32_t kept = sets[0].permitted & (1 << CAP_DAC_OVERRIDE | 1 << CAP_DAC_READ_SEARCH);
    sets[0] = (struct __user_cap_data_struct){kept, kept, 0};
    sets[1] = (struct __user_cap_data_struct){0};
    return syscall(SYS_capset, &header, sets) == 0;
}

static long load_filter(const struct sock_fprog *program, unsigned flags) {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags,
                   program);
}

/* A process can have one listener, and some containers take it. The calls meant for the broker
 * then fail. */
static bool enter_filter(const struct sock_fprog *program) {
    if (kernel.abi < ABI_SCOPES) {
        long listener = load_filter(program, SECCOMP_FILTER_FLAG_NEW_LISTENER);
        if (listener >= 0) return broker_adopt((int)listener);
        if (errno != EBUSY) return false;
    }
    return load_filter(program, 0) == 0;
}

bool confinement_enter(const Confinement *confinement) {
    struct sock_filter filter[FILTER_MAX];
    for (size_t i = 0; i < kernel.filter_length; i++) {
        filter[i] = kernel.filter[i];
        if (filter[i].k == OWN_PID) filter[i].k = getpid();
    }
    struct sock_fprog program = {kernel.filter_length, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && drop_capabilities() &&
           syscall(SYS_landlock_restrict_self, confinement->ruleset, 0) == 0 &&
           enter_filter(&program);
}
