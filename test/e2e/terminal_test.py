"""The live display, on a pseudo-terminal."""
import contextlib
import os
import pty
import re
import termios

import harness


class Display(harness.Case):
    def screen(self, columns, *arguments, **env):
        self.write("a.txt", "".join(f"line {i}\n" for i in range(8)))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        termios.tcsetwinsize(theirs, (24, columns))
        child = self.start("-j", "1", *arguments, "-c", "sleep 0.1; grep -q 5 a.txt", "a.txt",
                           stdout=theirs, stderr=theirs,
                           env={"TERM": "xterm", "NO_COLOR": "", **env})
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
        self.finish(child)
        return shown.decode()

    def test_shows_the_figures_and_clears_them(self):
        shown = self.screen(100)
        self.assertRegex(shown, r"\r\d+:\d\d  \033\[1;32m\d+ tokens\033\[0m  [\d.]+% removed  "
                         r"\d+ tests  [\d.]+/s  [a-z]")
        self.assertIn("\r\033[K\r\n--- a.txt", shown)

    def test_fits_a_narrow_terminal_without_colour(self):
        shown = self.screen(32, NO_COLOR="1")
        frames = re.findall(r"\r([^\r\033]+)\033\[K", shown)
        self.assertTrue(any("tokens" in frame for frame in frames))
        self.assertLess(max(map(len, frames)), 32)
        self.assertNotRegex(shown, r"\033\[[\d;]*m")

    def test_a_dumb_terminal_and_quiet(self):
        self.assertNotIn("\033", self.screen(80, TERM="dumb"))
        self.assertEqual(self.screen(80, "--quiet"), "")


if __name__ == "__main__":
    harness.main()
