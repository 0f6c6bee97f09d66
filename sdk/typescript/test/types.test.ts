import fc from "fast-check";
import { expect, test } from "vitest";

import { checkSchema } from "../src/schema.js";
import { typeErrors } from "./support/compiler.js";
import { samples } from "./support/from-schema.js";
import { wellTyped } from "./support/from-types.js";
import { runs, subjects } from "./support/properties.js";
import { toSource } from "./support/source.js";

test("Feature: skill-sharing-protocol, Property 11: what the TypeScript types accept passes the JSON Schema, and what passes the schema is accepted by the types", () => {
  const typedValues = fc.tuple(...subjects.map((subject) => wellTyped(subject).map((value) => ({ subject, value }))));

  fc.assert(
    fc.property(typedValues, samples, (typed, documents) => {
      for (const { subject, value } of typed) {
        expect(checkSchema(subject.edition, subject.kind, value)).toEqual([]);
      }

      const cases = documents.flatMap(({ valid, broken, ...subject }) => [
        { subject, value: valid, paths: [] },
        ...broken.map(({ value, path }) => ({ subject, value, paths: [path] })),
      ]);
      const lines = cases.map(({ subject, value }) => toSource(subject, value));
      const errors = typeErrors(lines);
      cases.forEach(({ subject, value, paths }, i) => {
        const found = checkSchema(subject.edition, subject.kind, value).map((error) => error.path);
        expect(found, lines[i]).toEqual(paths);
        if (paths.length === 0) expect(errors[i], lines[i]).toEqual([]);
        else expect(errors[i], lines[i]).not.toEqual([]);
      });
    }),
    // Each step of shrinking would run the compiler, and the failure names its one document anyway.
    { ...runs, endOnFailure: true },
  );
});

test("auth narrows by its type", () => {
  const [narrowed, unnarrowed] = typeErrors([
    `(auth: sdk.Auth) => auth.type === "oauth2" ? auth.oauth2.token_url : auth.type === "custom" && auth.custom.instructions;`,
    `(auth: sdk.Auth) => auth.oauth2.token_url;`,
  ]);
  expect(narrowed).toEqual([]);
  expect(unnarrowed).toEqual([expect.stringContaining("possibly 'undefined'")]);
});

test("a brand is a string, but neither a plain string nor another brand stands for it", () => {
  const errors = typeErrors([
    `const text: string = branded("SemVer", "1.0.0");`,
    `const plain: sdk.Branded<"SemVer"> = "1.0.0";`,
    `const other: sdk.Branded<"ProtocolVersion"> = branded("SemVer", "1.0.0-rc.1");`,
  ]);
  expect(errors.map((ofLine) => ofLine.length)).toEqual([0, 1, 1]);
});
