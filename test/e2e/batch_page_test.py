"""index.html in headless Chromium. $WHITTLE_TEST_SCREENSHOT names a file to keep a picture in."""
import html
import json
import os
import re

import corpora
import harness

ATTACK = "<img src=x onerror=document.title=1>"

# Added to a copy of the page. It does what a reader would, and writes down what is then visible.
READER = """<pre id="seen"></pre><script>
const visible = () => [...document.querySelectorAll('#bugs .head')]
    .filter(row => row.checkVisibility()).map(row => row.cells[2].textContent).join(' ');
const click = name => [...document.querySelectorAll('th button')]
    .find(button => button.textContent == name).click();
const type = text => { filter.value = text; filter.dispatchEvent(new Event('input')); };
const source = document.querySelector('.source'), seen = { first: visible() };
click('Files'); seen.up = visible();
click('Files'); seen.down = visible();
type('FOLD_TWO'); seen.signature = visible();
type('gamma c1.c'); seen.source = visible();
type('');
seen.unfolded = source.checkVisibility();
source.closest('tbody').querySelector('button').click();
seen.folded = !source.checkVisibility();
document.querySelectorAll('.head').forEach(row => row.click());
seen.plots = [...document.querySelectorAll('.open .curve')].map(path => path.getBBox().height > 0);
seen.title = document.title;
seen.foreign = document.querySelectorAll('img, [src], link, a:not([href^="bugs/"])').length;
seen.text = document.getElementById('bugs').textContent +
    document.querySelector('details').textContent;
document.getElementById('seen').textContent = JSON.stringify(seen);
</script>"""


@harness.needs("chromium")
class Page(corpora.Case):
    def chromium(self, page, action):
        profile = self.outside / f"profile-{page}"
        profile.mkdir()
        return self.command(
            "chromium", *(["--no-sandbox"] if os.geteuid() == 0 else []), "--headless",
            "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync", f"--user-data-dir={profile}",
            "--window-size=1200,1400", action, (self.folder / "out" / page).as_uri(),
            env={"HOME": str(profile)}).stdout

    def test_sorts_filters_and_keeps_text_as_text(self):
        self.corpus()
        for i in range(7):
            self.write(f"corpus/a{i + 4}.c", corpora.program("alpha", 9 + i))
        self.write(f"corpus/{ATTACK}&amp;.c", corpora.program("beta", 9))
        self.write("corpus/wrong.c", f"#error </pre></script>{ATTACK}\n")
        self.write("corpus/text.c", f'int spare; char *s = "</pre>{ATTACK}";\n')
        self.script("bin/fakecc", corpora.COMPILER.replace(
            "*delta*) ice fold_four", f"*'\"</pre>{ATTACK}\"'*) ice 'f<b>&lt;'"))
        self.batch()

        self.write("out/read.html", self.read("out/index.html") + READER)
        dom = self.chromium("read.html", "--dump-dom")
        seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))
        text = seen.pop("text")
        self.assertEqual(seen, {
            "first": "10 3 1 1", "up": "1 1 3 10", "down": "10 3 1 1", "signature": "3",
            "source": "1", "unfolded": True, "folded": True, "plots": [True] * 4,
            "title": "whittle: 4 bugs in 18 files", "foreign": 0})
        for piece in (f"corpus/{ATTACK}&amp;.c", f'"</pre>{ATTACK}"', f"</script>{ATTACK}",
                      "f<b>&lt;", "fakecc a3.c", "compiler-bug"):
            self.assertIn(piece, text)

        if "WHITTLE_TEST_SCREENSHOT" in os.environ:
            self.chromium("index.html", f"--screenshot={os.environ['WHITTLE_TEST_SCREENSHOT']}")


if __name__ == "__main__":
    harness.main()
