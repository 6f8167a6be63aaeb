/* The limits of control groups, in a folder laid out as /sys/fs/cgroup is. */
#include "unit.h"

#include <math.h>

#include "base/file.h"
#include "base/machine.h"

static void put(const char *root, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_true(file_make_folder(folder, NULL) && g_file_set_contents(path, text, -1, NULL));
}

TEST(the_tightest_limit_on_the_way_up_holds) {
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    put(root, "job/cpu.max", "250000 100000\n");
    put(root, "job/step/cpu.max", "max 100000\n");
    put(root, "memory.max", "12884901888\n");
    put(root, "job/memory.max", "max\n");
    put(root, "job/step/memory.max", "4294967296\n");

    assert_true(machine_group_limit(root, "/job/step", "cpu.max") == 2.5);
    assert_true(machine_group_limit(root, "/job/step", "memory.max") == 0x1p32);
    assert_true(machine_group_limit(root, "/job", "memory.max") == 12 * 0x1p30);
    assert_true(isinf(machine_group_limit(root, "/", "cpu.max")));
    file_remove_tree(root);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_limit_on_the_way_up_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
