"""What the tests of installations share."""
import os
import shlex
from pathlib import Path

import harness

PROGRAM = "int spare;\nint ratio(int n) { return spare + n / 0; }\n"


class Case(harness.Case):
    def use_prefix(self, prefix):
        self.prefix = prefix
        self.libdir = next(prefix.rglob("libwhittle.so")).parent
        self.env["PKG_CONFIG_PATH"] = str(self.libdir / "pkgconfig")
        self.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"

    def flags(self, *options):
        return shlex.split(self.command("pkg-config", *options, "whittle").stdout)

    def example(self, name):
        return self.prefix / "share/doc/whittle/docs/examples" / name

    def assert_small(self, text):
        self.assertIn("/ 0", text)
        self.assertLess(len(text), 40, text)

    def assert_program_reduces(self):
        self.write("a.c", PROGRAM)
        self.command("whittle", "-c", "gcc -fsyntax-only a.c 2>&1 | grep -q 'by zero'", "a.c")
        self.assert_small(self.read("a.c"))

    def assert_uses_only_the_prefix(self):
        """A test starts from the runner, which was started by the library."""
        self.write("b.txt", "a\n")
        done = self.command("whittle", "--no-sandbox", "-c", "readlink /proc/$PPID/exe; false",
                            "b.txt", status=harness.UNINTERESTING)
        self.assertIn(f"{self.prefix}/libexec/whittle/", done.stderr)
        loaded = self.command("ldd", self.prefix / "bin/whittle").stdout
        library = loaded.split("libwhittle.so.0 => ")[1].split(" (0x")[0]
        self.assertEqual(Path(library).resolve().parent, self.libdir)
