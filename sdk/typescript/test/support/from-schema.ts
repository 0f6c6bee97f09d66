import fc from "fast-check";

import { pointer } from "../../src/errors.js";
import type { JsonValue } from "../../src/index.js";
import { subjects, type Subject } from "./properties.js";
import { childRule, forType, isObject, ruleAt, type Rule } from "./rules.js";
import { dictionary, json, number, text } from "./scalars.js";

/** Generates what a rule allows. */
export function fitting(rule: Rule): fc.Arbitrary<JsonValue> {
  if (rule.enum) return fc.constantFrom(...rule.enum);
  switch (rule.type) {
    case undefined:
      return json;
    case "boolean":
      return fc.boolean();
    case "number":
      return number.filter((n) => n >= (rule.minimum ?? -Infinity));
    case "string":
      if (rule.pattern) return fc.stringMatching(new RegExp(rule.pattern), { size: "xsmall" });
      return text.filter((s) => Array.from(s).length >= (rule.minLength ?? 0));
    case "array":
      return fc.array(fitting(rule.items ?? {}), { maxLength: 3 });
    case "object": {
      if (!rule.properties) return dictionary(fitting(rule.additionalProperties || {}));
      if (!rule.allOf) return record(rule);
      const types = rule.properties.type?.enum ?? [];
      return fc.oneof(...types.map((type) => record(forType(rule, type)).map((object) => ({ ...object, type }))));
    }
    default:
      throw new Error(`the generators don't know the type ${rule.type}`);
  }
}

function record({ properties = {}, required = [] }: Rule) {
  const fields = Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, fitting(field)]));
  return fc.record(fields, { requiredKeys: required, noNullPrototype: true });
}

/** A value with one mistake in it, at `path`. */
export interface Broken {
  value: JsonValue;
  path: string;
}

const everyType: [type: string, value: JsonValue][] = [
  ["null", null],
  ["boolean", true],
  ["number", 7],
  ["string", "seven"],
  ["array", []],
  ["object", {}],
];

// The signed edition's fields are among them, as they must stay out of the standard edition.
const strayFields = Object.entries({
  capabilityType: "api",
  "a/b~c": 1,
  mandate_ref: "m",
  execution_mode: "automated",
});

/** Lists ways to break a valid value by changing it as a whole, or adding or removing a field. */
function mistakesAt(rule: Rule, value: JsonValue): Broken[] {
  const whole: JsonValue[] = [];
  if (rule.type ?? rule.enum) {
    whole.push(...everyType.filter(([type]) => type !== rule.type).map(([, other]) => other));
  }
  if (rule.enum && typeof value === "string") whole.push(value + "s", "é😀".repeat(30));
  if (rule.pattern && typeof value === "string") whole.push("", " " + value);
  if (rule.minLength) whole.push("");
  if (rule.minimum !== undefined) whole.push(rule.minimum - 0.5);
  const mistakes = whole.map((other) => ({ value: other, path: "" }));
  if (!isObject(value)) return mistakes;

  const { required = [], properties = {}, additionalProperties } = forType(rule, value.type);
  for (const name of required) {
    const rest = Object.entries(value).filter(([key]) => key !== name);
    mistakes.push({ value: Object.fromEntries(rest), path: pointer([name]) });
  }
  for (const [name, stray] of additionalProperties === false ? strayFields : []) {
    if (!(name in properties)) mistakes.push({ value: { ...value, [name]: stray }, path: pointer([name]) });
  }
  return mistakes;
}

/** Lists ways to break a valid value, at any depth. */
export function mistakes(rule: Rule, value: JsonValue): Broken[] {
  if (typeof value !== "object" || value === null) return mistakesAt(rule, value);
  const inner = Object.entries(value).flatMap(([key, child]) =>
    mistakes(childRule(rule, value, key), child).map((broken) => ({
      value: Array.isArray(value) ? value.with(Number(key), broken.value) : { ...value, [key]: broken.value },
      path: pointer([key]) + broken.path,
    })),
  );
  return [...mistakesAt(rule, value), ...inner];
}

export interface Sample extends Subject {
  valid: JsonValue;
  broken: Broken[];
}

/** A schema-valid document of each subject, with a few broken copies of it. */
export const samples: fc.Arbitrary<Sample[]> = fc.tuple(
  ...subjects.map((subject) => {
    const rule = ruleAt(subject.edition, subject.kind);
    const picks = fc.array(fc.noBias(fc.nat()), { minLength: 1, maxLength: 6 });
    return fc.tuple(fitting(rule), picks).map(([valid, picks]) => {
      const all = mistakes(rule, valid);
      return { ...subject, valid, broken: picks.flatMap((pick) => all[pick % all.length] ?? []) };
    });
  }),
);
