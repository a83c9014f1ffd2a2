"""This build, installed and then moved, as its users meet it."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import common
import harness

BUILD = os.environ.get("WHITTLE_BUILD", harness.ROOT / "build")
COMMANDS = r"^  ([a-z]+) +[a-z]"


class Installed(common.Case):
    @classmethod
    def setUpClass(cls):
        stage = tempfile.TemporaryDirectory()
        cls.addClassCleanup(stage.cleanup)
        subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage.name],
                       stdout=subprocess.DEVNULL, check=True)
        cls.staged = next(Path(stage.name).rglob("bin/whittle")).parents[1]

    def setUp(self):
        super().setUp()
        self.use_prefix(shutil.copytree(self.staged, self.outside / "moved", symlinks=True))

    def compile(self, name, *flags):
        self.command("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror",
                     self.example(name), "-o", "example", *flags)

    def compile_shared(self, name, *flags):
        self.compile(name, *self.flags("--cflags", "--libs"), f"-Wl,-rpath,{self.libdir}", *flags)

    def test_the_program(self):
        self.assert_program_reduces()
        self.assert_uses_only_the_prefix()
        version = self.flags("--modversion")[0]
        self.assertRegex(self.command("whittle", "--version").stdout,
                         rf"^whittle {version}\nlibclang: .*version \d\d\.")

    def test_the_readmes_demo(self):
        self.fixture("demo/archive.c")
        self.hide_compilers("gcc", "clang")
        self.env["PATH"] = f"{self.prefix}/bin:{self.env['PATH']}"
        readme = (self.prefix / "share/doc/whittle/README.md").read_text()
        line = re.search(r"^\$ (whittle release -j 1 (.*\\\n)*.*)", readme, re.M)[1]
        self.assertRegex(self.shell(line + " --diagnose-only").stdout,
                         r"verdict: +undefined-behaviour\nlocation: +archive.c:62\n")

    def test_as_a_drop_in(self):
        self.command(sys.executable, "-B", harness.ROOT / "test/e2e/dropin_test.py",
                     "DropIn.test_as_llvms_crash_script_calls_it", "DropIn.test_paths",
                     env={"WHITTLE": str(self.prefix / "bin/whittle")})

    def test_the_library_exports_its_header_and_nothing_else(self):
        library = self.libdir / "libwhittle.so"
        header = (self.prefix / "include/whittle.h").read_text()
        declared = re.findall(r"^WHITTLE_API [^(]*?(whittle_\w+)\(", header, re.M)
        exported = self.command("nm", "-Dj", "--defined-only", library).stdout.split()
        self.assertEqual(sorted(exported), sorted(declared))

        page = (self.prefix / "share/doc/whittle/docs/api.md").read_text()
        for name in declared + re.findall(r"^ +(WHITTLE_\w+) = ", header, re.M):
            self.assertIn(name, page)

        dynamic = self.command("readelf", "-d", library).stdout
        self.assertIn("soname: [libwhittle.so.0]", dynamic)
        self.assertNotRegex(dynamic, "clang|LLVM|OpenCL|libuv")

        archive = self.command("nm", "-gj", "--defined-only", self.libdir / "libwhittle.a").stdout
        self.assertEqual([name for name in archive.split() if not name.startswith("whittle_")], [])

    def test_the_library_imports_nothing_that_a_guest_may_not_call(self):
        imported = self.command("nm", "-Dju", self.libdir / "libwhittle.so").stdout
        forbidden = {"stdout", "stderr", "printf", "puts", "perror", "exit", "chdir", "fchdir",
                     "setenv", "putenv", "unsetenv", "signal", "sigaction", "setlocale", "umask",
                     "wait", "system", "popen", "fork", "strtok", "rand"}
        self.assertEqual({name.split("@")[0] for name in imported.split()} & forbidden, set())

    def test_the_header_in_cxx(self):
        self.write("a.cc", "#include <whittle.h>\nint main() { return !whittle_version(); }\n")
        self.command("c++", "-std=c++11", "-pedantic", "-Wall", "-Wextra", "-Werror", "a.cc",
                     *self.flags("--cflags", "--libs"), f"-Wl,-rpath,{self.libdir}")
        self.command("./a.out")

    def test_the_callback_example(self):
        self.compile_shared("callback.c")
        self.assert_small(self.command("./example").stdout)

    def test_the_code_on_the_api_page(self):
        page = (self.prefix / "share/doc/whittle/docs/api.md").read_text()
        self.write("page.c", "".join(re.findall(r"```c\n(.*?)```", page, re.S)))
        self.compile_shared(self.folder / "page.c", "-Wno-unused", "-Wno-unused-parameter")
        self.assert_small(self.command("./example").stdout)

    def test_the_api_page_has_every_number_and_prototype(self):
        page = (self.prefix / "share/doc/whittle/docs/api.md").read_text()
        header = (self.prefix / "include/whittle.h").read_text()
        for name, number in re.findall(r"^ +(WHITTLE_\w+) = (\d+)", header, re.M):
            self.assertIn(f"`{name}` ({number})", page)
        declared = r"^(?:WHITTLE_API |(?=typedef [^{;]*\())([^;]*;)"
        for declaration in re.findall(declared, header, re.M):
            self.assertIn(" ".join(declaration.split()), " ".join(page.split()))

    def test_the_link_lines_of_the_api_page(self):
        page = (self.prefix / "share/doc/whittle/docs/api.md").read_text()
        lines = re.findall(r"^\| (?:shared|static) \| `(.*)` \|$", page, re.M)
        self.assertEqual(len(lines), 2)
        self.write("host.c", self.example("callback.c").read_text())
        for line in lines:
            self.shell(line, env={"PKG_CONFIG_PATH": str(self.libdir / "pkgconfig")})
            self.assert_small(self.command((self.folder / "a.out").rename(self.prefix / "bin/host"))
                              .stdout)

    @harness.needs("localedef")
    def test_a_host_with_a_decimal_comma(self):
        self.write("comma", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\n'
                   "END LC_NUMERIC\n")
        self.command("localedef", "-c", "-i", "./comma", self.outside / "comma", status=None)
        self.write("host.c", r"""#include <locale.h>
            #include <stdio.h>
            #include <whittle.h>
            static void show(void *to, const whittle_reducer *r) { sprintf(to, "%.1f", 0.5); }
            int main(void) {
                const char *words[] = { "sh", "-c", "grep -q int a.c && sleep 9" };
                char shown[9];
                whittle_reducer *r;
                if (!setlocale(LC_NUMERIC, "comma") || whittle_reducer_new(&r)) return 1;
                whittle_reducer_add_source(r, "a.c", "int a;", 6);
                whittle_reducer_use_crash(r, words, 3);
                whittle_reducer_set_number(r, WHITTLE_OPTION_MAX_SECONDS, 0.25);
                whittle_reducer_on_progress(r, show, shown);
                whittle_reducer_run(r);
                printf("%s %s %.1f", shown, whittle_reducer_error(r), 1.5);
            }""")
        self.command("cc", "host.c", *self.flags("--cflags", "--libs"), f"-Wl,-rpath,{self.libdir}")
        self.assertRegex(self.command("./a.out", env={"LOCPATH": str(self.outside)}).stdout,
                         r"^0,5 the 0\.25 s .* 1,5$")

    def test_the_static_library(self):
        (self.libdir / "libwhittle.so").unlink()
        self.compile("callback.c", *self.flags("--cflags", "--libs", "--static"))
        program = (self.folder / "example").rename(self.prefix / "bin/example")
        self.assertNotIn("libwhittle", self.command("ldd", program).stdout)
        self.assert_small(self.command(program).stdout)

    @harness.needs("llvm-config")
    def test_a_host_with_llvm_loaded(self):
        libdir = self.command("llvm-config", "--libdir").stdout.strip()
        self.compile_shared("callback.c", "-Wl,--no-as-needed", f"-L{libdir}", "-lclang")
        self.assertIn("libLLVM", self.command("ldd", "example").stdout)
        self.assert_small(self.command("./example").stdout)

    @harness.needs("tcc")
    def test_the_libtcc_example(self):
        self.compile_shared("libtcc.c", "-ltcc")
        self.write("a.c", "int spare;\nint f(int n) { int *p = n; return spare + *p; }\n")
        result = self.command("./example", "a.c", "pointer from integer").stdout
        self.assertNotIn("spare", result)
        self.write("result.c", result)
        self.assertIn("pointer from integer", self.command("tcc", "-c", "result.c").stderr)

    def test_the_python_example(self):
        self.write("a.c", common.PROGRAM)
        self.assert_small(self.command(sys.executable, self.example("embed.py"), "a.c", "/ 0",
                                       env={"LD_LIBRARY_PATH": str(self.libdir)}).stdout)

    @harness.needs("man")
    def test_the_manual_and_the_docs_have_every_option(self):
        manual = self.command("man", "--warnings", "-M", self.prefix / "share/man", "whittle",
                              env={"LC_ALL": "C"})
        self.assertEqual(manual.stderr, "")
        docs = "".join(page.read_text() for page in self.prefix.glob("share/doc/whittle/docs/*.md"))

        listing = self.command("whittle", "--help").stdout.split("\n\n")[1]
        commands = re.findall(COMMANDS, listing, re.M)
        self.assertGreaterEqual(set(commands), {"crash", "release", "kernel"})
        for command in [[]] + [[name] for name in commands]:
            text = self.command("whittle", *command, "--help").stdout
            self.assertRegex(text, r"\nExamples:\n  whittle ")
            for option in re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.M):
                self.assertIn(option, manual.stdout)
                self.assertIn(option, docs)

    def test_bash_completion(self):
        def complete(*words):
            script = self.prefix / "share/bash-completion/completions/whittle"
            return self.command(
                "bash", "-c", '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                '_whittle whittle "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"',
                script, "whittle", *words).stdout.split()

        first_pass = self.command("whittle", "--list-passes").stdout.split()[0]
        self.assertEqual(complete("rel"), ["release"])
        self.assertEqual(complete("--max-t"), ["--max-time", "--max-tests"])
        self.assertEqual(complete("kernel", "--lau"), ["--launch"])
        self.assertIn(first_pass, complete("--remove-pass", ""))
        self.assertEqual(complete("crash", "--", "gcc", "--m"), [])

    @harness.needs("zsh")
    def test_zsh_completion(self):
        self.write(".zshrc", f"fpath=({self.prefix}/share/zsh/site-functions $fpath)\n"
                   "autoload -U compinit; compinit -uD\nPATH=$WANTED_PATH\n"
                   'whittle() { [[ $* == *--help ]] && command whittle "$@" || print "ran:$*" }\n')
        done = self.command("zsh", "-fc", """
            zmodload zsh/zpty; zpty shell zsh -di
            zpty -w shell $'whittle kern\\t--lau\\t; exit'
            zpty -r shell""", env={"ZDOTDIR": str(self.folder), "WANTED_PATH": self.env["PATH"],
                                   "TERM": "xterm"}, status=None)
        self.assertIn("ran:kernel --launch", done.stdout)


if __name__ == "__main__":
    harness.main()
