"""Exits with 1 if an #include goes against the table of folders in docs/architecture.md.

A folder of lib/ may use those below it in the table, and cli/ none of them. All may use include/.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLE = "docs/architecture.md"
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def folder_of(path: Path) -> str:
    parts = path.relative_to(ROOT).parts
    return "/".join(parts[:2]) if parts[0] == "lib" else parts[0]


def find_header(source: Path, name: str) -> Path | None:
    """The project's file of that name, or None for a system header."""
    for folder in source.parent, ROOT / "include", ROOT / "lib":
        header = (folder / name).resolve()
        if header.is_file() and header.is_relative_to(ROOT):
            return header
    return None


def check_file(source: Path, order: list[str]) -> Iterator[str]:
    own = folder_of(source)
    if own not in order:
        yield f"{source.relative_to(ROOT)}: {TABLE} does not list {own}/"
        return
    allowed = ["include", own] if own == "cli" else order[order.index(own):]
    for number, line in enumerate(source.read_text().splitlines(), 1):
        found = INCLUDE.match(line)
        header = find_header(source, found[1]) if found else None
        if header and folder_of(header) not in allowed:
            yield f"{source.relative_to(ROOT)}:{number}: {own}/ may not use {folder_of(header)}/"


def main() -> int:
    rows = re.findall(r"^\| `(cli|lib/\w+)/` \|", (ROOT / TABLE).read_text(), re.MULTILINE)
    faults = [fault
              for top in ("cli", "include", "lib")
              for source in sorted((ROOT / top).rglob("*.[ch]"))
              for fault in check_file(source, rows + ["include"])]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
