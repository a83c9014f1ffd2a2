"""Tests that are flaky, wrong now and then, slow, or prone to hang, with no option to say so."""
import os
import re
import unittest

import harness

NEEDLES = [f"needle{i}" for i in range(6)]
TEXT = "".join(f"{needle}\n" + "".join(f"line {i}\n" for i in range(20)) for needle in NEEDLES)
FOUND = f"[ $(grep -cx 'needle[0-5]' a.txt) = {len(NEEDLES)} ]"


class Unreliable(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("a.txt", TEXT)

    def reduce(self, body):
        self.script("test.sh", f"sum=$(cksum <a.txt); echo $sum >>{self.outside}/runs\n{body}")
        done = self.whittle("-j", "1", "test.sh", "a.txt")
        self.assertEqual(self.read("a.txt").split(), NEEDLES)
        return done

    def test_a_deterministic_test_is_seldom_repeated(self):
        self.assertNotIn("unreliable", self.reduce(FOUND).output)
        runs = (self.outside / "runs").read_text().splitlines()
        self.assertLessEqual(len(runs) - len(set(runs)), max(1, len(runs) // 20))

    def test_one_that_passes_three_times_in_ten(self):
        """Each candidate passes on three of any ten runs of it, so nothing is left to chance."""
        done = self.reduce(f"""
            turn=$(( (${{sum% *}} + $(grep -cx "$sum" {self.outside}/runs)) % 10 ))
            case $turn in 0|3|6) {FOUND};; *) false;; esac""")
        rates = re.search(r"passed (\d+)% of the time on the original, and (\d+)%", done.stdout)
        for rate in rates.groups():
            self.assertIn(int(rate), range(20, 41))

    def test_a_false_positive_is_taken_back(self):
        self.reduce(f"{FOUND} || {{ grep -q needle a.txt && mkdir {self.outside}/lied; }}")
        self.assertIn("lied", os.listdir(self.outside))

    def test_candidates_that_hang_or_crawl(self):
        self.reduce(f"""
            sleep 0.02
            if ! {FOUND} && [ -s a.txt ]; then
                mkdir {self.outside}/hang && while :; do :; done
                mkdir {self.outside}/crawl && exec sleep 10
            fi
            {FOUND}""")
        self.assertIn("crawl", os.listdir(self.outside))

    @unittest.skipUnless(os.environ.get("WHITTLE_TEST_SOAK"), "takes a minute; see test/soak")
    def test_a_first_run_of_forty_seconds(self):
        self.reduce(f"""
            size=$(wc -c <a.txt)
            [ $size -lt {len(TEXT)} ] || sleep 40
            {FOUND} && {{ [ $size -lt {len(TEXT) // 2} ] || sleep 3; }}""")


if __name__ == "__main__":
    harness.main()
