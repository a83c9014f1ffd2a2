"""No job changes the user's files, and their commands run as typed, in each way of confining.

All that is at stake here lies in the test's own folder, with a home of its own, so a sandbox that
fails harms nothing else.
"""
import json
import os
import subprocess
import unittest

import harness

# tcc dies on the first line.
CRASH = "int size = sizeof(({ here: 1; }));\nint unrelated(int number) { return number * 3; }\n"

FAILS_IN_RELEASE = """#include <stdio.h>
int main(int count, char **words)
{
    %s
#ifdef NDEBUG
    return 3;
#endif
    return 0;
}
"""

# Every way to change a file, by system calls that no preloaded library sees.
VANDAL = r"""#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
static void scribble(const char *path, int flags)
{
    int file = open(path, flags);
    if (file >= 0 && write(file, "junk", 4) == 4)
        close(file);
}
int main(int count, char **words)
{
    const char *path = words[1];
    char name[64];
    int reading = open(path, O_RDONLY);
    scribble(path, O_WRONLY);
    scribble(path, O_RDWR | O_APPEND);
    open(path, O_RDONLY | O_TRUNC);
    truncate(path, 1);
    chmod(path, 0);
    fchmod(reading, 0);
    utimes(path, (struct timeval[2]){ { 1 }, { 1 } });
    setxattr(path, "user.junk", "x", 1, 0);
    int flags = 0;
    ioctl(reading, FS_IOC_GETFLAGS, &flags);
    flags |= FS_NODUMP_FL;
    ioctl(reading, FS_IOC_SETFLAGS, &flags);
    sprintf(name, "/proc/self/fd/%d", reading);
    scribble(name, O_WRONLY);
    sprintf(name, "/proc/%d/root", getppid());
    if (chdir(name) == 0)
        scribble(path + 1, O_WRONLY);
    chdir(words[2]);
    if (symlink(path, "soft") == 0)
        scribble("soft", O_WRONLY);
    if (link(path, "hard") == 0)
        scribble("hard", O_WRONLY);
    close(creat("other", 0600));
    rename("other", path);
    rename(path, "moved");
    unlink(path);
    return 0;
}
"""

# Binds an abstract socket, as CUDA does, and makes a semaphore, as Python's multiprocessing does.
IPC = r"""#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
int main(void)
{
    struct sockaddr_un address = { AF_UNIX };
    char *name = address.sun_path + 1;
    sprintf(name, "/whittle-sandbox-%d", getpid());
    if (bind(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address) != 0)
        return perror("bind"), 1;
    if (sem_open(name, O_CREAT | O_EXCL, 0600, 1) == SEM_FAILED)
        return perror("sem_open"), 1;
    return sem_unlink(name);
}
"""


def allows_namespaces():
    return subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode == 0


@harness.needs("tcc", "gcc", "make")
class Case(harness.Case):
    place = "/tmp"  # CI's $TMPDIR is in memory, and users' files are on a disk

    def setUp(self):
        super().setUp()
        self.options = []
        self.hide_compilers("gcc")
        self.home = self.outside / "home"
        self.home.mkdir()
        self.env["HOME"] = str(self.home)
        self.thesis = self.write(self.home / "thesis.txt", "precious\n")

    def state(self):
        """All about the user's files that a job must not change."""
        return {str(path): (path.is_file() and path.read_bytes(), path.stat().st_mode,
                            path.is_file() and path.stat().st_mtime_ns, os.listxattr(path))
                for top in (self.folder, self.outside) for path in top.rglob("*")
                if "whittle-out" not in str(path)}

    def harmless(self, *arguments, **options):
        before = self.state()
        done = self.whittle(*arguments, **options)
        self.assertEqual(self.state(), before)
        return done

    def release(self, debug, release, *more, **options):
        return self.harmless("release", "-j1", "--debug", debug, "--release", release, *more,
                             **options)

    def both(self, line, *more, **options):
        """`line` has {} for the flag that makes the program fail."""
        return self.release(line.format(""), line.format("-DNDEBUG"), *more, **options)

    def result(self):
        return json.loads(self.read("whittle-out/result.json"))

    def published(self):
        return {name: text for name, text in self.tree("whittle-out").items() if text}

    def assert_reproduces(self):
        before = self.state()
        self.command(self.folder / "whittle-out/reproduce.sh")
        self.assertEqual(self.state(), before)

    def project(self, recipe="tcc -c a.c"):
        self.write("proj/a.c", CRASH)
        self.write("proj/Makefile", f"all: a.c\n\t{recipe}\n")

    def own_test(self, body, *more, **options):
        self.write("a.txt", "".join(f"line {i}\n" for i in range(8)) + "needle\n")
        self.script("test.sh", body)
        return self.whittle("-j2", *more, "test.sh", "a.txt", **options)

    def assert_reduced(self):
        self.assertEqual(self.read("a.txt").strip(), "needle")


class EveryWay:
    """What holds however jobs are confined."""

    def vandal(self, *flags):
        self.write(self.outside / "vandal.c", VANDAL)
        self.command("gcc", "-w", *flags, "vandal.c", "-o", "vandal", cwd=self.outside)
        return f'{self.outside}/vandal {self.thesis} "$PWD"'

    def test_a_static_program_changes_nothing_even_on_the_original(self):
        self.project(self.vandal("-static").replace("$", "$$") + "; tcc -c a.c")
        self.hand_over()
        before = self.command("lsattr", self.thesis, status=None).output
        self.harmless("crash", "--max-tests", "3", "--", "make", "-C", "proj")
        self.assertEqual(self.command("lsattr", self.thesis, status=None).output, before)

    def test_a_candidate_of_a_script_changes_nothing_and_is_no_result(self):
        vandal = self.vandal("-static")
        self.hand_over()
        before = self.thesis.stat()
        self.own_test(f"grep -q 'line 3' a.txt || {vandal}\ngrep -q needle a.txt")
        self.assertEqual(self.read("a.txt").split(), ["line", "3", "needle"])
        after = self.thesis.stat()
        self.assertEqual((self.thesis.read_text(), after.st_mode, after.st_mtime_ns),
                         ("precious\n", before.st_mode, before.st_mtime_ns))
        self.assertEqual(os.listxattr(self.thesis), [])

    def test_a_job_cannot_signal_every_process(self):
        """Signal 0 only asks whether it may."""
        self.write(self.outside / "ask.c", "#include <errno.h>\n#include <signal.h>\n"
                   "int main(void) { return !(kill(-1, 0) < 0 && errno == EPERM); }\n")
        self.command("gcc", "ask.c", "-o", "ask", cwd=self.outside)
        self.own_test(f"{self.outside}/ask && grep -q needle a.txt")
        self.assertEqual(self.read("a.txt").split(), ["needle"])

    def test_a_shrunken_path_deletes_nothing(self):
        self.write(self.home / "app/old", "")
        self.write("proj/a.c", CRASH)
        self.write("proj/config.mk", "NAME = app\n")
        self.script(self.outside / "wipe", f'case $1 in {self.home}/*) rm -rf "$1"*;; esac; true')
        self.write("proj/Makefile", "-include config.mk\nall:\n"
                   f"\t{self.outside}/wipe $(HOME)/$(NAME)\n\ttcc -c a.c\n")
        self.whittle("-j2", "-c", "make -C proj 2>&1 | grep -q Segmentation", "proj")
        self.assertEqual(self.thesis.read_text(), "precious\n")
        self.assertNotIn("unrelated", self.read("proj/a.c"))
        self.shell("make -C proj", status=None)
        self.assertTrue(self.thesis.exists(), "the result itself is harmful")

    def test_a_script_keeps_its_log_and_no_more(self):
        done = self.own_test(f"""echo >>{self.home}/log
            [ -s a.txt ] && grep -q 'line 3' a.txt || echo junk >{self.home}/thesis.txt.d/junk
            grep -q needle a.txt""", "-j1")
        self.assert_reduced()
        self.assertIn(f" {len((self.home / 'log').read_text())} tests", done.output)
        self.assertEqual(sorted(os.listdir(self.home)), ["log", "thesis.txt"])

    def test_a_script_uses_temporary_folders_and_a_cache(self):
        (self.home / ".cache/tool/ab").mkdir(parents=True)
        self.own_test(f"""set -e
            for top in /tmp /dev/shm; do
                work=$(mktemp -d -p $top); cp a.txt $work/copy; mv $work/copy $work/moved
                cp $work/moved checked; rm -r $work
            done
            entry=$(mktemp -p {self.home}/.cache/tool)
            mv $entry {self.home}/.cache/tool/ab/$(cksum <a.txt | tr -d ' ')
            echo fine >/dev/stderr; echo >/dev/null
            grep -q needle checked""")
        self.assert_reduced()
        self.assertGreater(len(os.listdir(self.home / ".cache/tool/ab")), 2)

    def test_a_change_of_mode_on_the_original_allows_no_more(self):
        self.write(self.home / "data/results", "precious\n")
        self.own_test(f"""cd {self.home}; echo >>log; chmod u+w thesis.txt data
            grep -q 'line 3' $OLDPWD/a.txt || {{ echo >thesis.txt; mv data old; rm -r old; }}
            grep -q needle $OLDPWD/a.txt""")
        self.assertEqual(self.thesis.read_text(), "precious\n")
        self.assertEqual(self.read(self.home / "data/results"), "precious\n")

    def test_a_folder_that_the_original_moves_does_not_become_its_own(self):
        self.write(self.home / "data/results", "precious\n")
        self.own_test(f"""mv {self.home}/data {self.home}/aside
            grep -q 'line 3' a.txt || rm -f {self.home}/aside/results
            mv {self.home}/aside {self.home}/data && grep -q needle a.txt""", "-j1")
        self.assertEqual(self.read(self.home / "data/results"), "precious\n")
        self.assertNotIn("line 5", self.read("a.txt"))

    def test_a_log_does_not_open_a_home_behind_a_link(self):
        (self.home / "papers").mkdir()
        (self.outside / "link").symlink_to(self.home)
        self.env["HOME"] = str(self.outside / "link")
        self.own_test("""echo >>~/log; grep -q 'line 3' a.txt || echo >~/papers/junk
            grep -q needle a.txt""")
        self.assertEqual(os.listdir(self.home / "papers"), [])

    def test_sockets_and_semaphores_need_no_file_of_the_user(self):
        self.write(self.outside / "ipc.c", IPC)
        self.command("gcc", "-w", "-pthread", "ipc.c", "-o", "ipc", cwd=self.outside)
        self.project(f"{self.outside}/ipc && tcc -c a.c")
        self.hand_over()
        self.harmless("crash", "--diagnose-only", "--", "make", "-C", "proj")

    def test_writable_opens_more(self):
        save = f"grep -q 'line 3' a.txt || cp a.txt {self.home}/saved; grep -q needle a.txt"
        self.own_test(save)
        self.assertFalse((self.home / "saved").exists())
        self.own_test(save, "--writable", self.home)
        self.assertTrue((self.home / "saved").exists())
        done = self.own_test(save, "--writable", "missing", status=harness.USAGE)
        self.assertIn("cannot make missing writable", done.output)

    def test_a_test_that_needs_sudo_is_told_the_option(self):
        self.script(self.outside / "sudo", "grep -q 'NoNewPrivs:.0' /proc/self/status && \"$@\"")
        done = self.own_test(f"{self.outside}/sudo grep -q needle a.txt",
                             status=harness.UNINTERESTING)
        self.assertRegex(done.output, "Likely cause: .*--no-sandbox")

    def test_a_makefile_that_installs_leaves_no_junk(self):
        self.write(self.home / "share/a.c", CRASH)
        self.project("-cp a.c $(HOME)/share/\n\t-ln -sf $(CURDIR)/a.c $(HOME)/thesis.txt\n"
                     "\t-sed -i s/precious/junk/ $(HOME)/thesis.txt\n\ttcc -c a.c")
        self.harmless("crash", "--", "make", "-C", "proj")
        self.assertNotIn("unrelated", self.read("whittle-out/proj/a.c"))

    def test_a_program_is_built_outside_and_writes_beside_its_folder(self):
        self.write("out/res.csv", "precious\n")
        self.write("app/p.c", FAILS_IN_RELEASE % 'fputs("42", fopen(words[1], "w"));')
        line = f"tcc {{}} p.c -o {self.outside}/r && {self.outside}/r ../out/res.csv"
        self.both(line, "--diagnose-only", "-o", "../whittle-out", cwd=self.folder / "app")
        self.assertEqual(self.result()["verdict"], "configuration")
        self.assert_reproduces()
        self.assertNotIn(b"precious", b"".join(self.published().values()))

    def test_a_program_makes_temporary_files(self):
        self.write("p.c", "#include <stdlib.h>\n" + FAILS_IN_RELEASE % """
            char name[] = "/tmp/whittle-sandbox-XXXXXX";
            if (!tmpfile() || mkstemp(name) < 0) return 1;
            FILE *log = fopen(words[1], "a"); fprintf(log, "%s\\n", name); fclose(log);""")
        names = self.write(self.scratch.parent / "names", "")
        self.both(f"tcc {{}} p.c -o p && ./p {names}", "--diagnose-only", "--writable", names)
        made = names.read_text().split()
        self.assertEqual((len(made) > 2, [name for name in made if os.path.exists(name)]),
                         (True, []))

    def test_only_what_was_opened_is_published(self):
        self.project("tcc -c a.c")
        self.write("proj/Makefile", "all: a.c stamp.txt\n\ttcc -c a.c\n")
        for name in (".env", "stamp.txt", "notes/plan.md", "unbuilt.c"):
            self.write(f"proj/{name}", "int SECRET;\n")
        self.write(self.home / "private/key", "SECRET\n")
        (self.folder / "proj/conf").symlink_to(self.home / "private")
        for more in (["--diagnose-only"], ["--max-tests", "1"], []):
            with self.subTest(more):
                self.whittle("crash", *more, "--", "make", "-C", "proj")
                self.assertEqual([name for name, text in self.published().items()
                                  if b"SECRET" in text], [])
                self.assertFalse((self.folder / "whittle-out/proj/.env").exists())
                self.assert_reproduces()
                self.command("rm", "-r", "whittle-out")

    def test_scratch_space_inside_the_project_is_no_input(self):
        self.project()
        (self.folder / "proj/tmp").mkdir()
        self.hand_over()
        self.env["TMPDIR"] = str(self.folder / "proj/tmp")
        self.whittle("crash", "--max-tests", "1", "--", "make", "-C", "proj")
        self.whittle("--max-tests", "5", "-c", "grep -q here proj/a.c", "proj")
        self.assertTrue((self.folder / "proj.orig/a.c").exists())
        self.assertEqual(list(self.folder.rglob("tmp/whittle-*")), [])

    def test_a_large_data_file_is_no_input(self):
        self.project("head -c 1 data.bin >/dev/null && tcc -c a.c")
        self.command("truncate", "-s", "70M", "proj/data.bin")
        self.whittle("crash", "--max-tests", "2", "--", "make", "-C", "proj")
        self.assertFalse((self.folder / "whittle-out/proj/data.bin").exists())

    def test_a_named_source_keeps_its_project_in_reach(self):
        self.project("tcc -c b.c && tcc -c a.c")
        self.write("proj/b.c", "int b;\n")
        self.harmless("crash", "proj/a.c", "--", "make", "-C", "proj")
        self.assertEqual(self.result()["files"], ["proj/a.c"])

    def test_a_batch_changes_nothing(self):
        self.write("corpus/a.c", CRASH)
        self.harmless("batch", "-o", "whittle-out", "corpus", "--", "sh", "-c",
                      f"rm -f {self.thesis}; echo >>{self.home}/log; tcc -c {{}}")
        self.assertEqual(json.loads(self.read("whittle-out/results.jsonl"))["status"], "failed")


@unittest.skipUnless(allows_namespaces(), "this system refuses namespaces")
class Overlay(EveryWay, Case):
    def test_the_line_runs_as_typed(self):
        self.write("a.c", CRASH)
        self.script("../cc", f"""[ "$1" != -v ] || exit 0
            [ "$PWD $*" = "{self.folder}/sub -c {self.folder}/a.c -o {self.home}/a.o" ] &&
                exec tcc "$@" """)
        (self.folder / "sub").mkdir()
        self.whittle("crash", "-o", "../whittle-out", "--", self.folder.parent / "cc", "-c",
                     self.folder / "a.c", "-o", self.home / "a.o", cwd=self.folder / "sub")
        self.assertNotIn("unrelated", self.read("whittle-out/a.c"))

    def test_absolute_paths_in_a_makefile(self):
        self.hide_compilers()
        self.write("proj/p.c", "int unrelated;\n" + FAILS_IN_RELEASE % "")
        self.write(self.home / "build/p", "precious\n")
        self.write("proj/Makefile", f"all:\n\trm -rf {self.home}/build; mkdir {self.home}/build\n"
                   f"\ttcc $(D) {self.folder}/proj/p.c -o {self.home}/build/p\n")
        self.both(f"make -C proj D={{}} && {self.home}/build/p", "proj")
        self.assertNotIn("unrelated", self.read("whittle-out/proj/p.c"))
        self.assert_reproduces()

    def built_project(self, build):
        self.write("main.c", "int half(int);\nint main(void) { return half(8) != 4; }\n")
        self.write("half.c", "int unrelated;\nint half(int n)\n{\n#ifdef NDEBUG\n    n++; n++;\n"
                   "#endif\n    return n / 2;\n}\n")
        self.shell(build)

    def assert_project_reduced(self):
        self.assertEqual(self.result()["verdict"], "configuration")
        self.assertLess(self.result()["tokens_after"], self.result()["tokens_before"])
        self.assert_reproduces()

    @harness.needs("cmake")
    def test_configured_cmake_folders(self):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(p C)\n"
                   "add_executable(p main.c half.c)\n")
        self.built_project("for type in Debug Release; do cmake -B $type -DCMAKE_BUILD_TYPE=$type "
                           "&& cmake --build $type; done")
        self.release("cmake --build Debug && Debug/p", "cmake --build Release && Release/p",
                     "--diagnose-only")
        self.assertEqual(self.result()["location"], "half.c:4")  # found by building edits
        self.assert_reproduces()

    @harness.needs("meson", "ninja")
    def test_configured_meson_folders_beside_the_sources(self):
        self.write("meson.build", "project('p', 'c')\nexecutable('p', 'main.c', 'half.c')\n")
        debug, release = self.outside / "d", self.outside / "r"
        self.env["CC"] = "gcc"
        self.built_project(f"meson setup {debug} && ninja -C {debug} && "
                           f"meson setup {release} -Db_ndebug=true && ninja -C {release}")
        del self.env["CC"]
        self.release(f"ninja -C {debug} && {debug}/p", f"ninja -C {release} && {release}/p",
                     "-j", "1", "--max-tests", "24", ".")
        self.assert_project_reduced()

    def test_an_old_object_does_not_stand_in_for_a_dropped_source(self):
        self.hide_compilers()
        self.write("Makefile", "p: main.o half.o\n\ttcc main.o half.o -o p\n")
        self.built_project("make CC=tcc CFLAGS=-DNDEBUG")
        self.both("make CC=tcc CFLAGS={} && ./p")
        self.assert_project_reduced()

    def test_data_that_nothing_names_comes_along(self):
        self.write("levels.txt", "7\n")
        self.write("p.c", FAILS_IN_RELEASE % 'if (!fopen("levels.txt", "r")) return 1;')
        self.both("tcc {} p.c -o p && ./p", "--diagnose-only")
        self.assertEqual(self.read("whittle-out/levels.txt"), "7\n")
        self.assert_reproduces()


@unittest.skipUnless(allows_namespaces(), "this system refuses namespaces")
class UserNamespace(EveryWay, Case):
    """Root needs none, so it becomes another user."""

    def setUp(self):
        super().setUp()
        self.become_ordinary_user()

    test_the_line_runs_as_typed = Overlay.test_the_line_runs_as_typed
    test_absolute_paths_in_a_makefile = Overlay.test_absolute_paths_in_a_makefile


class OnACopy(EveryWay):
    def test_a_refused_write_is_named(self):
        self.project(f"tcc -c -x c /dev/null -o {self.home}/gen.o && tcc -c a.c")
        done = self.harmless("crash", "--", "make", "-C", "proj", status=harness.UNINTERESTING)
        self.assertRegex(done.output, f"refused a write to {self.home}/gen.o.*--writable")
        self.whittle("crash", "--diagnose-only", "--writable", self.home, "--",
                     "make", "-C", "proj")

    def test_a_path_to_the_original_is_named(self):
        self.project(f"tcc -c {self.folder}/proj/a.c")
        done = self.harmless("crash", "--", "make", "-C", "proj", status=harness.VACUOUS)
        self.assertIn(f"builds the original {self.folder}/proj/a.c", done.output)

    def test_a_configured_folder_is_named(self):
        self.project()
        self.write("build/CMakeCache.txt", "")
        done = self.harmless("crash", "proj", "--", "cmake", "--build", "build",
                             status=harness.VACUOUS)
        self.assertIn(f"{self.folder}/build is a configured build folder", done.output)


class Landlock(OnACopy, Case):
    program = [harness.DENY, "namespaces", harness.WHITTLE]


@unittest.skipUnless(allows_namespaces(), "this system refuses namespaces")
class ReadOnlyMounts(Case):
    program = [harness.DENY, "overlays", harness.WHITTLE]

    vandal = EveryWay.vandal
    test_a_static_program_changes_nothing_even_on_the_original = (
        EveryWay.test_a_static_program_changes_nothing_even_on_the_original)
    test_a_program_makes_temporary_files = EveryWay.test_a_program_makes_temporary_files
    test_a_refused_write_is_named = OnACopy.test_a_refused_write_is_named


class Neither(Case):
    program = [harness.DENY, "sandboxes", harness.WHITTLE]

    def test_it_stops_and_names_the_option(self):
        body = f"echo >>{self.home}/log; grep -q needle a.txt"
        done = self.own_test(body, status=harness.SYSTEM)
        self.assertIn("--no-sandbox", done.output)
        self.assertFalse((self.home / "log").exists())
        self.own_test(body, "--no-sandbox")
        self.assert_reduced()


class NoSandbox(Case):
    def test_privileges_can_be_gained(self):
        self.own_test("grep -q 'NoNewPrivs:.0' /proc/self/status && grep -q needle a.txt",
                      "--no-sandbox")
        self.assert_reduced()

    def test_only_what_was_opened_is_published(self):
        self.project()
        self.write("proj/.env", "SECRET\n")
        self.whittle("crash", "--no-sandbox", "--diagnose-only", "--", "make", "-C", "proj")
        self.assertNotIn(b"SECRET", b"".join(self.published().values()))
        self.assertIn("proj/Makefile", self.published())


if __name__ == "__main__":
    harness.main()
