import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { API, type Checker, SymbolFlags } from "typescript/sync";
import { PROMISED } from "../../ops/console/paths.js";
import { outlineType } from "./type-outline.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TABLE = fileURLToPath(new URL("console-table.ts", import.meta.url));
const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** The source of the package's `.d.ts`. */
export const LIBRARY_ENTRY = join(ROOT, exports["."].types.replace(/^\.\/dist\/(.+)\.d\.ts$/, "$1.ts"));

const PUBLISHED = join(ROOT, exports["."].types);

function exportsOf(checker: Checker, file: string) {
  const module = checker.getSymbolOfSourceFile(file);
  if (!module) throw new Error(`${file} is not a module of the project.`);
  return checker.getExportsOfModule(module).map((each) => ({
    name: each.name,
    symbol: each.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each,
  }));
}

function libraryTypes(checker: Checker): string[] {
  const roots = exportsOf(checker, PUBLISHED).flatMap(({ name, symbol }) => [
    ...(symbol.flags & SymbolFlags.Type ? [{ name, type: checker.getDeclaredTypeOfSymbol(symbol) }] : []),
    ...(symbol.flags & SymbolFlags.Value ? [{ name: `typeof ${name}`, type: checker.getTypeOfSymbol(symbol) }] : []),
  ]);
  const names = new Map(roots.map(({ name, type }) => [type, name]));
  return roots
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, type }) => outlineType(checker, type, { names }).map(([path, is]) => `${name}${path}: ${is}`));
}

function consoleResponses(checker: Checker): string[] {
  const [{ symbol }] = exportsOf(checker, TABLE);
  const routes = checker
    .getTypeOfSymbol(symbol)
    .getProperties()
    .filter(({ name }) => PROMISED.includes(name))
    .map((entry) => {
      const field = (name: string) => checker.getTypeOfPropertyOfType(checker.getTypeOfSymbol(entry), name);
      const [run] = field("run").getCallSignatures();
      return { name: `${field("method").value} /api/${entry.name}`, type: checker.getAwaitedType(run.getReturnType()) };
    });
  return routes
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, type }) =>
      outlineType(checker, type, { asJson: true }).map(([path, is]) =>
        [name, path.replace(/^\./, ""), is].filter(Boolean).join(": "),
      ),
    );
}

/** The library's come from its built entry alone, since that is all that a consumer's compiler follows. */
export function surfaceTypes(): { library: string[]; responses: string[] } {
  const compiler = new API({ cwd: ROOT });
  try {
    const { fileNames, options } = compiler.parseConfigFile(join(ROOT, "tsconfig.json"));
    const { checker } = compiler.createProgram([...fileNames, TABLE], options).getProject();
    const published = compiler.createProgram([PUBLISHED], options).getProject();
    return { library: libraryTypes(published.checker), responses: consoleResponses(checker) };
  } finally {
    compiler.close();
  }
}
