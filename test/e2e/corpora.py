"""What the tests of `whittle batch` share: a small corpus, and a compiler that is cheap to run,
keeps a tally, and can be made to wait."""
import json

import harness

COMPILER = r'''
for file; do :; done
[ -f "$file" ] || exit 0
read -r first <"$file"
case $first in '/* original'*) echo "${file##*/}" >>"$OUTSIDE/originals" ;; esac
echo >>"$OUTSIDE/runs"
text=$(cat "$file")
ice() { echo "$file:1:1: internal compiler error: in $1, at fold.cc:$2" >&2; exit 4; }
case $text in *beta*)
    while [ -e "$OUTSIDE/hold" ]; do echo "$$" >"$OUTSIDE/held"; sleep 0.1; done ;;
esac
case $text in
*'#error'*) echo "$file:1:2: error: $text" >&2; exit 1 ;;
*endless*) sleep 600 ;;
*alpha*) ice fold_one 10 ;;
*beta*) ice fold_two 20 ;;
*gamma*) ice fold_three 30 ;;
*delta*) ice fold_four 40 ;;
*twofold*) case $file in *x.c) ice fold_five 50 ;; *) ice fold_six 60 ;; esac ;;
esac
'''

GROUPS = [["a1.c", "a2.c", "a3.c"], ["b1.c", "b2.c"], ["c1.c"]]


def program(trigger, padding=0):
    return "/* original */\n" + "".join(f"int spare{i};\n" for i in range(padding)) + \
        f"int {trigger};\n"


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.env["OUTSIDE"] = str(self.outside)
        self.compiler = self.script("bin/fakecc", COMPILER)

    def corpus(self):
        """GROUPS, in each of which the last file is the smallest, and two files that compile."""
        for names, trigger in zip(GROUPS, ("alpha", "beta", "gamma")):
            for padding, name in enumerate(reversed(names)):
                self.write(f"corpus/{name}", program(trigger, padding + 1))
        self.write("corpus/fine1.c", program("fine"))
        self.write("corpus/deep/fine2.c", program("finer"))

    def arguments(self, *options, flags=()):
        return ("batch", "-o", "out", *options, "corpus", "--", self.compiler, *flags, "{}")

    def batch(self, *options, flags=(), **how):
        return self.whittle(*self.arguments("-j", "2", *options, flags=flags), **how)

    def results(self, folder="out"):
        """The lines of results.jsonl by the last part of each file's name."""
        text = (self.folder / folder / "results.jsonl").read_text(encoding="utf-8")
        lines = [json.loads(line) for line in text.split("\n")[:-1]]
        by_name = {line["file"].rpartition("/")[2]: line for line in lines}
        self.assertEqual(len(by_name), len(lines))
        return by_name

    def statuses(self, folder="out"):
        return {name: line["status"] for name, line in self.results(folder).items()}

    def groups(self, folder="out"):
        groups = {}
        for name, line in self.results(folder).items():
            if line["group"]:
                groups.setdefault(line["group"], []).append(name)
        return sorted(sorted(names) for names in groups.values())

    def reductions(self, folder="out"):
        return [json.loads(path.read_text())
                for path in (self.folder / folder).glob("bugs/*/result.json")]

    def take(self, tally):
        """The lines of a tally of the compiler's since the last call."""
        path = self.outside / tally
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def hold(self):
        """Until release(), the compiler waits on any file of the second group."""
        (self.outside / "hold").touch()

    def held(self):
        self.wait_for(lambda: self.take("held"), "the compiler to be held")

    def release(self):
        (self.outside / "hold").unlink()

    def assert_complete(self, folder="out"):
        self.assertEqual(self.groups(folder), GROUPS)
        self.assertEqual([(each["finished"], each["tokens_after"])
                          for each in self.reductions(folder)], [(True, 3)] * len(GROUPS))
