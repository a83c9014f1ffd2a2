#include "base/cgroup.h"

#include "base/fs.h"
#include "support/sandbox.h"
#include "support/support.h"

#include <math.h>

static void put(const char *path, const char *text)
{
    whittle_error error;
    assert_int_equal(whittle_file_write(path, whittle_text_of(text), 0644, &error), WHITTLE_OK);
}

static void the_least_limit_above_counts(void **state)
{
    (void)state;
    whittle_cgroup_limits limits = whittle_cgroup_read(whittle_test_arena(), ".");
    assert_true(isinf(limits.cpus) && isinf(limits.bytes));

    put("proc/self/cgroup", "4:memory:/other\n0::/a.slice/b.scope\n");
    put("sys/fs/cgroup/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/a.slice/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/a.slice/memory.max", "max\n");
    put("sys/fs/cgroup/a.slice/b.scope/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/a.slice/b.scope/memory.max", "1073741824\n");
    put("sys/fs/cgroup/other/memory.max", "4096\n");
    limits = whittle_cgroup_read(whittle_test_arena(), ".");
    assert_int_equal((long)limits.cpus, 3);
    assert_int_equal((long)limits.bytes, 1 << 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = { WHITTLE_SANDBOXED(the_least_limit_above_counts) };
    return cmocka_run_group_tests_name("cgroup", tests, NULL, NULL);
}
