// Only reorders and hides what is already there, so the page reads the same without it.
const table = document.getElementById('bugs'), filter = document.getElementById('filter');
const bugs = [...table.tBodies], headings = [...table.tHead.rows[0].cells];
table.classList.add('live');
for (const bug of bugs)
  bug.rows[0].onclick = () => bug.classList.toggle('open');

filter.oninput = () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const bug of bugs) {
    const text = bug.textContent.toLowerCase();
    bug.hidden = !words.every(word => text.includes(word));
  }
  document.getElementById('shown').textContent =
    filter.value && `${bugs.filter(bug => !bug.hidden).length} of ${bugs.length}`;
};

const order = new Intl.Collator('en', { numeric: true });
headings.forEach((heading, column) => heading.onclick = () => {
  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
  const key = bug => bug.rows[0].cells[column].textContent;
  headings.forEach(other => other.removeAttribute('aria-sort'));
  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
  for (const bug of [...bugs].sort((a, b) => sign * order.compare(key(a), key(b))))
    table.append(bug);
});
