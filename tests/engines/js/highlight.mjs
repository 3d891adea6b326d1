// Prints the scopes that VS Code's own tokenizer gives each word of a spec.
import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const [grammarFile, spec] = process.argv.slice(2);
await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(readFileSync(grammarFile, "utf8"), grammarFile),
});
const grammar = await registry.loadGrammar("source.loom");
const scopes = {};
for (const line of readFileSync(spec, "utf8").split("\n")) {
  for (const token of grammar.tokenizeLine(line).tokens) {
    scopes[line.slice(token.startIndex, token.endIndex)] = token.scopes.at(-1);
  }
}
console.log(JSON.stringify(scopes));
