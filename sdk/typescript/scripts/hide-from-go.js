// Some npm packages ship Go files, which `go test ./...` would take for this repository's own.
// Go's tools don't descend into another module.
import { mkdirSync, writeFileSync } from "node:fs";

mkdirSync("node_modules", { recursive: true });
writeFileSync("node_modules/go.mod", "module node_modules\n");
