import fc from "fast-check";
import { describe, expect, test } from "vitest";

import { validate, type FieldError, type JsonValue } from "../src/index.js";
import { holding, weather } from "./support/descriptor.js";
import { mistakes, samples } from "./support/from-schema.js";
import { goValidatorUrl, live } from "./support/live.js";
import { runs, subjects, type Subject } from "./support/properties.js";
import { isObject, ruleAt } from "./support/rules.js";
import { json, text } from "./support/scalars.js";

interface Case extends Subject {
  document: string | Buffer;
}

const asDescriptor = (document: string | Buffer): Case => ({ edition: "standard", kind: "SkillDescriptor", document });

/** Expects the same errors of both validators, as far as `view` shows them, and returns them. */
async function expectAgreement(cases: Case[], view: (error: FieldError) => unknown): Promise<FieldError[][]> {
  const body = JSON.stringify(cases.map((c) => ({ ...c, document: Buffer.from(c.document).toString("base64") })));
  const response = await fetch(goValidatorUrl, { method: "POST", body });
  const fromGo = (await response.json()) as (FieldError[] | null)[];
  expect(fromGo).toHaveLength(cases.length);
  // Go orders paths by their UTF-8, and JavaScript by their UTF-16.
  const seen = (errors: FieldError[]) => errors.toSorted((a, b) => (a.path < b.path ? -1 : 1)).map(view);
  return cases.map(({ document, ...subject }, i) => {
    const errors = validate(document, subject);
    const theirs = fromGo[i] ?? [];
    expect(seen(errors), document.toString()).toEqual(seen(theirs));
    return errors;
  });
}

const verdict = () => "invalid";
const place = ({ path }: FieldError) => path;
const substance = ({ path, expected, actual }: FieldError) => ({ path, expected, actual });

/** Writes a document with its nth value, counted round and round, replaced by text. */
function splice(document: JsonValue, nth: number, replacement: string): string {
  const count = (value: JsonValue): number =>
    typeof value === "object" && value ? Object.values(value).reduce<number>((n, child) => n + count(child), 1) : 1;
  let remaining = nth % count(document);
  const write = (value: JsonValue): string => {
    if (remaining-- === 0) return replacement;
    if (Array.isArray(value)) return `[${value.map(write).join()}]`;
    if (!isObject(value)) return JSON.stringify(value);
    const fields = Object.entries(value).map(([key, child]) => `${JSON.stringify(key)}:${write(child)}`);
    return `{${fields.join(",\n")}}`;
  };
  return write(document);
}

const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const anyIndex = fc.noBias(fc.nat());

/** Text that `JSON.parse` accepts, on both sides of each bound that the validators add. */
const borderline = fc.oneof(
  fc.tuple(text, text).map(([a, b]) => `{${[a, b, a].map((key) => JSON.stringify(key) + ":1").join()}}`),
  fc
    .array(fc.constantFrom("\\ud83d", "\\ude00", "\\\\ud83d", "a"), { maxLength: 3 })
    .chain((parts) => fc.constantFrom(`"${parts.join("")}"`, `{"a":1,"${parts.join("")}":1}`)),
  fc.integer({ min: 58, max: 66 }).map(nested),
  fc.integer({ min: 62, max: 67 }).map((length) => "1." + "0".repeat(length - 2)),
  fc
    .tuple(fc.constantFrom("0e", "1E+", "2e", "1e-", "-2e0"), fc.constantFrom(307, 308, 309, 400, 401, 1000001))
    .map((parts) => parts.join("")),
);

describe.runIf(live)("the Go and TypeScript validators agree", () => {
  test("on generated documents, valid and broken", async () => {
    await fc.assert(
      fc.asyncProperty(samples, async (documents) => {
        const cases = documents.flatMap(({ valid, broken, ...subject }) =>
          [valid, ...broken.map(({ value }) => value)].map((value) => ({
            ...subject,
            document: JSON.stringify(value),
          })),
        );
        await expectAgreement(cases, substance);
      }),
      runs,
    );
  });

  test("on every single mistake in a document of each kind", async () => {
    const cases = fc
      .sample(samples, { ...runs, numRuns: 2 })
      .flat()
      .flatMap(({ edition, kind, valid }) =>
        mistakes(ruleAt(edition, kind), valid).map(({ value }) => ({ edition, kind, document: JSON.stringify(value) })),
      );
    expect(await expectAgreement(cases, substance)).not.toContainEqual([]);
  });

  test("on documents with many mistakes", async () => {
    await fc.assert(
      fc.asyncProperty(samples, anyIndex, json, async (documents, nth, junk) => {
        const cases = documents.flatMap(({ valid }) =>
          subjects.map((subject) => ({ ...subject, document: splice(valid, nth, JSON.stringify(junk)) })),
        );
        await expectAgreement(cases, substance);
      }),
      { ...runs, numRuns: 20 },
    );
  });

  test("on duplicate keys, surrogates, depth and numbers anywhere in a document", async () => {
    await fc.assert(
      fc.asyncProperty(samples, anyIndex, borderline, async (documents, nth, replacement) => {
        const cases = documents.map(({ edition, kind, valid }) => ({
          edition,
          kind,
          document: splice(valid, nth, replacement),
        }));
        await expectAgreement(cases, place);
      }),
      runs,
    );
  });

  test("on whether damaged text is valid", async () => {
    const whole = Buffer.from(holding('[-1.5e3, true, null, "\\u00e9\\né"]'));
    const insertion = fc.oneof(
      fc.uint8Array({ maxLength: 1 }),
      fc.constantFrom("/**/", ...Array.from(',:"\\{}[]0-.e \t\r\n\f\u00a0\u2028')).map((s) => Buffer.from(s)),
    );
    const damaged = fc
      .tuple(fc.noBias(fc.nat(whole.length)), fc.nat(1), insertion)
      .map(([at, cut, bytes]) => asDescriptor(Buffer.concat([whole.subarray(0, at), bytes, whole.subarray(at + cut)])));
    await expectAgreement(fc.sample(damaged, { ...runs, numRuns: 3000 }), verdict);
  });

  const plain = JSON.stringify({ ...weather, name: "Wetter ☀😀" });
  const utf16 = (source: string) => Buffer.from("\uFEFF" + source, "utf16le");
  const x = "/output/schema/x";
  test.each<[string, string | Buffer, string[]]>([
    ["a key repeated with an escape", holding('{"a":1,"\\u0061":2}'), [x + "/a"]],
    ["the same key in two objects", holding('{"a":{"a":1},"b":{"a":1}}'), []],
    ["a lone surrogate", holding('["\\ud83d"]'), [x + "/0"]],
    ["a surrogate pair", holding('"\\ud83d\\ude00"'), []],
    ["a depth of 64", holding(nested(61)), []],
    ["a depth of 65", holding(nested(62)), [x + "/0".repeat(61)]],
    ["a depth of a million", holding(nested(1e6)), [x + "/0".repeat(61)]],
    ["a number of 64 characters", holding("9".repeat(64)), []],
    ["a number of 65 characters", holding("9".repeat(65)), [x]],
    ["an exponent of -400", holding("1e-400"), []],
    ["an exponent of -401", holding("1e-401"), [x]],
    ["a number too large for a double", holding("2e308"), [x]],
    ["a version that ends in a newline", JSON.stringify({ ...weather, version: "1.0.0\n" }), ["/version"]],
    ["a field named __proto__", plain.replace("{", '{"__proto__":{},'), ["/__proto__"]],
    ["no text", "", [""]],
    ["two documents", plain + plain, [""]],
    ["a byte-order mark", "\uFEFF" + plain, []],
    ["two byte-order marks", Buffer.from("\uFEFF\uFEFF" + plain), [""]],
    ["little-endian UTF-16", utf16(plain), []],
    ["big-endian UTF-16", utf16(plain).swap16(), []],
  ])("on %s", async (_, document, paths) => {
    const [errors = []] = await expectAgreement([asDescriptor(document)], place);
    expect(errors.map(place)).toEqual(paths);
  });
});
