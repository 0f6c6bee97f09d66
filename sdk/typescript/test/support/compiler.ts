import { fileURLToPath } from "node:url";

import ts from "typescript";

// What `tsc --strict` does in a user's project, without this package's stricter settings.
const options: ts.CompilerOptions = {
  strict: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2023.d.ts"],
  resolveJsonModule: true,
  types: [],
};
const fileName = fileURLToPath(new URL("generated.ts", import.meta.url)).replaceAll("\\", "/");
const imports = `import { branded } from "../../src/index.js"; import type * as sdk from "../../src/index.js";`;

const host = ts.createCompilerHost(options);
const parsed = new Map<string, ts.SourceFile | undefined>();
let previous: ts.Program | undefined;

/** Compiles lines of code that may use `branded`, and the package's types as `sdk`. */
export function compile(lines: string[]): { program: ts.Program; file: ts.SourceFile } {
  const file = ts.createSourceFile(fileName, [imports, ...lines].join("\n"), {
    languageVersion: ts.ScriptTarget.ES2023,
    impliedNodeFormat: ts.ModuleKind.ESNext,
  });
  const getSourceFile: ts.CompilerHost["getSourceFile"] = (name, language) => {
    if (name === fileName) return file;
    if (!parsed.has(name)) parsed.set(name, host.getSourceFile(name, language));
    return parsed.get(name);
  };
  previous = ts.createProgram([fileName], options, { ...host, getSourceFile }, previous);
  return { program: previous, file };
}

/** Returns each line's type errors. A syntax error is the generator's fault, so it throws. */
export function typeErrors(lines: string[]): string[][] {
  const { program, file } = compile(lines);
  const describe = (diagnostic: ts.Diagnostic) => ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n");
  const [syntax] = program.getSyntacticDiagnostics(file);
  if (syntax) throw new Error(describe(syntax));

  const errors = lines.map((): string[] => []);
  for (const diagnostic of program.getSemanticDiagnostics(file)) {
    const ofLine = errors[file.text.slice(0, diagnostic.start).split("\n").length - 2];
    if (!ofLine) throw new Error(describe(diagnostic));
    ofLine.push(describe(diagnostic));
  }
  return errors;
}
