// Runs a JSON Schema that a stranger wrote. A few hundred bytes can keep a validator busy for hours, so patterns run
// in linear time, nothing is loaded, and each keyword looks at the clock.
import { _, Ajv, type DefinedError, type KeywordCxt } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import canonicalize from "canonicalize";
import { RE2JS } from "re2js";

import type { FieldError } from "../errors.js";
import { explain } from "../explain.js";
import { isObject } from "../json.js";
import type { JsonObject, JsonValue } from "../protocol.js";

const maxBytes = 64 << 10;
const maxValues = 2000;
const maxPatternLength = 2048;
const maxPatternSteps = 64 << 20;
const maxRunMs = 1000;
const tooCostly = "it would take too long to run";

/**
 * Returns what is wrong with a value. OpenAPI's `"nullable": true` allows a null.
 *
 * @throws {Error} that says why the schema was not run, and nothing about the value.
 */
export function checkValue(schema: JsonObject, value: JsonValue): FieldError[] {
  let values = 0;
  const text = JSON.stringify(schema, (_key, member: unknown) => (values++, member));
  if (text.length > maxBytes || values > maxValues) throw new Error("it is too large");

  const { $schema: draft, ...rest } = schema;
  const clock = { deadline: Infinity };
  const check = validator(draft, clock).compile(forAjv(rest) as JsonObject);
  clock.deadline = performance.now() + maxRunMs;
  if (check(value)) return [];
  return explain(withoutAlternatives(check.errors as DefinedError[]), isObject(schema.$defs) ? schema.$defs : {});
}

function validator(draft: JsonValue | undefined, clock: { deadline: number }): Ajv {
  const name = typeof draft === "string" ? draft : "";
  const Dialect = /draft-0[467]/.test(name) ? Ajv : name.includes("2019-09") ? Ajv2019 : Ajv2020;
  const ajv = new Dialect({
    allErrors: true,
    verbose: true,
    strict: false,
    logger: false,
    validateFormats: false,
    ownProperties: true,
    meta: false, // compiling a metaschema would cost more than the call, and each keyword checks its own value
    validateSchema: false,
    inlineRefs: false, // or many references to one definition would multiply the code
    multipleOfPrecision: 9, // or 0.3 would be no multiple of 0.1
    code: { regExp: linearPattern },
  });
  ajv.removeKeyword("id");
  // Ajv's own compares every pair of items.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    error: { message: "must not have duplicate items" },
    validate: (unique: unknown, items: unknown[]) =>
      !unique || new Set(items.map((item) => canonicalize(item))).size === items.length,
  });
  const tick = () => {
    if (performance.now() > clock.deadline) throw new Error(tooCostly);
  };
  for (const rule of Object.values(ajv.RULES.all)) {
    if (typeof rule !== "object" || !("code" in rule.definition)) continue;
    const { code } = rule.definition;
    rule.definition.code = (context: KeywordCxt, ruleType?: string) => {
      context.gen.code(_`${context.gen.scopeValue("func", { ref: tick })}()`);
      code(context, ruleType);
    };
  }
  return ajv;
}

function linearPattern(pattern: string) {
  if (pattern.length > maxPatternLength) throw new Error("it is too large");
  const compiled = RE2JS.compile(pattern);
  return {
    test(text: string): boolean {
      if (text.length * compiled.programSize() > maxPatternSteps) throw new Error(tooCostly);
      return compiled.test(text);
    },
    toString: () => pattern, // Ajv tells patterns apart by this
  };
}
linearPattern.code = "linearPattern";

const holdNamedSchemas = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const holdSchemas = [
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "prefixItems", "items", "additionalItems", "contains"],
  ...["additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties"],
];

/** Returns a copy without the two keywords that Ajv reads in a way of its own, `$async` and `nullable`. */
function forAjv(schema: JsonValue): JsonValue {
  if (Array.isArray(schema)) return schema.map(forAjv);
  if (!isObject(schema)) return schema;
  const keywords = Object.entries(schema).filter(([keyword]) => keyword !== "$async" && keyword !== "nullable");
  const copy = Object.fromEntries(
    keywords.map(([keyword, value]) => {
      if (!holdNamedSchemas.includes(keyword) || !isObject(value)) {
        return [keyword, holdSchemas.includes(keyword) ? forAjv(value) : value];
      }
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, member]) => [name, forAjv(member)]))];
    }),
  );
  return schema.nullable === true ? allowingNull(copy) : copy;
}

/** Keeps the other keywords in their places, where a `$ref` may look for them. */
function allowingNull(schema: JsonObject): JsonObject {
  const applyToNull = ["$ref", "const", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
  const moved = Object.entries(schema).filter(([keyword]) => applyToNull.includes(keyword));
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !applyToNull.includes(keyword)));
  if (kept.type) kept.type = [...new Set([kept.type, "null"].flat())];
  if (Array.isArray(kept.enum)) kept.enum = [...new Set([...kept.enum, null])];
  if (moved.length > 0) kept.anyOf = [Object.fromEntries(moved), { type: "null" }];
  return kept;
}

/** The failures under a choice are alternatives, and none of them is the mistake. They come just before its own. */
function withoutAlternatives(failures: DefinedError[]): DefinedError[] {
  const kept: DefinedError[] = [];
  for (const failure of failures) {
    if (failure.keyword === "anyOf" || failure.keyword === "oneOf") {
      while (kept.at(-1)?.instancePath.concat("/").startsWith(`${failure.instancePath}/`)) kept.pop();
    }
    kept.push(failure);
  }
  return kept;
}
