// Exits with 1 if a style sheet has bad syntax, an unknown property, or a value that does not fit.
/* eslint-env node */
const css = require('css-tree'), fs = require('fs');

for (const file of process.argv.slice(2)) {
  const complain = error => {
    console.error(`${file}: ${error.message}`);
    process.exitCode = 1;
  };
  css.walk(css.parse(fs.readFileSync(file, 'utf8'), { onParseError: complain }), node => {
    // The value of a variable is not known until the page is shown.
    if (node.type !== 'Declaration' || /^--|var\(/.test(css.generate(node)))
      return;
    const { error } = css.lexer.matchDeclaration(node);
    if (error)
      complain(error);
  });
}
