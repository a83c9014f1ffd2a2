"""A few of the benchmark's cases stay under ceilings for tests and tokens. With one job and a
fixed time limit neither depends on the machine's speed, so each ceiling is at most 15%
above the measured count."""
import sys
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
import cases  # noqa: E402
import meter  # noqa: E402


@harness.needs("clang-14", "gcc-12")
class Ceilings(harness.Case):
    def check(self, recipe, tests, tokens):
        folder = Path(self.folder)
        case = recipe(folder)
        work = folder / "run/work"
        work.mkdir(parents=True)
        meter.write_counter(case, work.parent)
        result = cases.copy_input(case, work)
        self.whittle("-j1", "--timeout", "60", "./counted.sh", result.name, cwd=work)

        self.assertTrue(meter.is_valid(case, result), result.read_text())
        self.assertLessEqual(meter.count_tokens(result), tokens, result.read_text())
        self.assertLessEqual((folder / "run/started").stat().st_size, tests)

    @harness.needs("csmith", "pcc")
    def test_a_csmith_program_that_stops_pcc(self):
        self.check(cases.pcc, tests=55, tokens=12)

    def test_a_swizzle_that_stops_the_r600_back_end(self):
        self.check(cases.swizzle, tests=37, tokens=16)

    def test_a_subscript_that_stops_the_gcn_back_end(self):
        self.check(cases.subscript, tests=49, tokens=18)

    @harness.needs("csmith")
    def test_a_csmith_program_that_gcc_miscompiles(self):
        self.check(cases.rotate, tests=101, tokens=44)


if __name__ == "__main__":
    harness.main()
