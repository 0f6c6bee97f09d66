// Refreshes what the package takes from the rest of the repository.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import mergePatch from "json-merge-patch";
import openapiTS, { astToString } from "openapi-typescript";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

copyFileSync("../../LICENSE", "LICENSE");
copyFileSync("../../skill/schema.json", "src/generated/standard.schema.json");

const signed = mergePatch.apply(readJson("../../skill/schema.json"), readJson("../../skill/signed.patch.json"));
writeFileSync("src/generated/signed.schema.json", JSON.stringify(signed, null, 2) + "\n");

// Without the option, a request field that has a default would be required.
const api = await openapiTS(pathToFileURL("../../openapi.yaml"), { defaultNonNullable: false });
writeFileSync(
  "src/generated/openapi.ts",
  "// Code generated from openapi.yaml by `npm run generate`. DO NOT EDIT.\n\n" + astToString(api),
);
