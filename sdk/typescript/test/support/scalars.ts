import fc from "fast-check";

import type { JsonValue } from "../../src/index.js";

/** Any text, with extra weight on what upsets pointers, prototypes and the clipping of errors. */
export const text = fc.oneof(
  { weight: 4, arbitrary: fc.string() },
  { weight: 2, arbitrary: fc.string({ unit: "binary" }) },
  fc.constantFrom("", "__proto__", "constructor", "a/b~c", "%2F", "0", "é😀".repeat(30) + "x"),
);

/** Any number that JSON can hold. Adding zero turns -0, which `JSON.stringify` doesn't keep, into 0. */
export const number = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
);

export function dictionary<T>(values: fc.Arbitrary<T>): fc.Arbitrary<Record<string, T>> {
  return fc.array(fc.tuple(text, values), { maxLength: 3 }).map((entries) => Object.fromEntries(entries));
}

export const json = fc.letrec<{ value: JsonValue }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(fc.constant(null), fc.boolean(), number, text),
    fc.array(tie("value"), { maxLength: 3 }),
    dictionary(tie("value")),
  ),
})).value;
