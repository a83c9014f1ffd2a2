"""The ways in which the source reaches users. Most build all of whittle once more."""
import os
import shutil
from pathlib import Path

import common
import harness


@harness.needs("git")
class Packaging(common.Case):
    def setUp(self):
        """A repository of the files as they are now, committed or not."""
        super().setUp()
        self.origin = self.outside / "origin"
        shutil.copytree(harness.ROOT, self.origin, ignore=lambda folder, names: [
            name for name in names
            if folder == str(harness.ROOT) and name.startswith(("build", "whittle-out", ".git"))])
        self.shell("git init -q && git add . && "
                   "git -c user.name=test -c user.email=test@localhost commit -qm files",
                   cwd=self.origin)

    def unpack_tarball(self, target):
        self.shell("meson setup build -Dtests=disabled && "
                   "meson dist -C build --no-tests --formats gztar", cwd=self.origin)
        target.mkdir(parents=True)
        tarball = next(self.origin.glob("build/meson-dist/whittle-*.tar.gz"))
        self.command("tar", "xf", tarball, "--strip-components=1", "-C", target)
        shutil.rmtree(self.origin)

    def test_the_tarball_as_a_subproject_without_opencl(self):
        self.unpack_tarball(self.folder / "subprojects/whittle")
        self.write("meson.build", "project('host', 'c')\n"
                   "executable('host', 'callback.c', dependencies: dependency('whittle'))\n")
        shutil.copy(harness.ROOT / "docs/examples/callback.c", self.folder)
        self.command("meson", "setup", "build", "--buildtype=plain", "--wrap-mode=forcefallback",
                     "-Dwhittle:opencl=disabled", env={"CC": "cc"})
        self.command("ninja", "-C", "build")
        self.assert_small(self.command("build/host").stdout)
        self.assertRegex(self.command("build/subprojects/whittle/whittle", "kernel",
                                      "--list-devices", status=None).stderr, "(?i)opencl")

    @harness.needs("llvm-config-14")
    def test_headers_outside_the_library_folder_are_found(self):
        """As Fedora lays them out."""
        real = Path(self.command("llvm-config-14", "--libdir").stdout.strip())
        for folder in ("lib", "lib64"):
            (self.folder / folder).mkdir()
        for path in real.iterdir():
            folder = "lib" if path.name == "clang" else "lib64"
            (self.folder / folder / path.name).symlink_to(path)
        config = self.script("llvm-config",
                             f'llvm-config-14 "$@" | sed "s|^{real}$|{self.folder}/lib64|"')
        self.command("meson", "setup", "build", self.origin, "-Dtests=disabled",
                     f"-Dllvm_config={config}")
        self.assertIn(f"{self.folder}/lib/clang/", self.read("build/compile_commands.json"))

    @harness.needs("dpkg-shlibdeps")
    def test_the_tarball_makes_a_debian_package(self):
        self.unpack_tarball(self.folder / "source")
        # With the options of the build under test, ccache has every object already.
        made = self.command("source/dev", "package", env={
            "BUILD": "", "OPTIONS": os.environ.get("OPTIONS", "-Doptimization=0"),
            "DPKG_DEB_COMPRESSOR_TYPE": "none"})
        package = (self.folder / "source" / made.stdout.split()[-1]).rename(self.outside / "w.deb")
        shutil.rmtree(self.folder / "source")

        depends = self.command("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("libclang1-", "libclang-common-", "libuv1", "libpcre2-8", "libjansson",
                     "libxxhash", "opencl"):
            self.assertIn(name, depends)
        self.command("apt-get", "install", "--simulate", package)

        self.command("dpkg-deb", "--extract", package, self.outside / "moved here")
        self.use_prefix(self.outside / "moved here/usr")
        self.assert_program_reduces()
        self.assert_uses_only_the_prefix()


if __name__ == "__main__":
    harness.main()
