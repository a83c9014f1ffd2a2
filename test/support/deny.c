/* Runs a command on a system that lacks something, as Docker's seccomp profile would.
 *
 *     deny namespaces COMMAND...    no namespace can be made
 *     deny overlays COMMAND...      namespaces can, but no overlay in them
 *     deny sandboxes COMMAND...     nor is there Landlock */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (count < 3 || !filter)
        return 2;
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(fsopen), 0);
    if (strcmp(arguments[1], "overlays") != 0)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 0);
    if (strcmp(arguments[1], "sandboxes") == 0)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
    if (seccomp_load(filter) == 0)
        execvp(arguments[2], arguments + 2);
    perror(arguments[2]);
    seccomp_release(filter);
    return 127;
}
