import type { DefinedError } from "ajv";

import { clip, pointer, type FieldError } from "./errors.js";

interface Rule {
  $ref?: string;
  title?: string;
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Rule>;
}

/** Turns Ajv's verbose errors into one error a field, ordered by path. */
export function explain(failures: DefinedError[], defs: Record<string, unknown>): FieldError[] {
  const byPath = new Map<string, FieldError>();
  for (const failure of failures) {
    // A failed `if` only repeats that its `then` failed.
    if (failure.keyword === "if") continue;
    const error = explainOne(failure, defs as Record<string, Rule>);
    if (!byPath.has(error.path)) byPath.set(error.path, error);
  }
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function explainOne(failure: DefinedError, defs: Record<string, Rule>): FieldError {
  const { instancePath: path, data } = failure;
  const rule = failure.parentSchema as Rule;
  switch (failure.keyword) {
    case "required": {
      const name = failure.params.missingProperty;
      let field = rule.properties?.[name];
      if (field?.$ref) field = defs[field.$ref.replace("#/$defs/", "")];
      const expected = structuredClone(field?.enum) ?? field?.type ?? "a value";
      return { path: path + pointer([name]), message: "is required", expected, actual: "missing" };
    }
    case "additionalProperties": {
      const name = failure.params.additionalProperty;
      const expected = Object.keys(rule.properties ?? {}).sort();
      return { path: path + pointer([name]), message: "is not a known field", expected, actual: clip(name) };
    }
    case "type": {
      const [expected, actual] = [failure.params.type, typeOf(data)];
      return { path, message: `must be of type ${[expected].flat().join(" or ")}, not ${actual}`, expected, actual };
    }
    case "enum": {
      // A copy, because the original is the schema's own.
      const expected = structuredClone(failure.params.allowedValues);
      return {
        path,
        message: `must be one of ${clip(expected.map(String).join(", "))}`,
        expected,
        actual: shown(data),
      };
    }
    case "anyOf":
    case "oneOf": {
      const expected = `one of the forms in ${failure.keyword}`;
      return { path, message: "fits none of the allowed forms", expected, actual: shown(data) };
    }
    case "pattern": {
      const expected = rule.title ?? `text that matches ${failure.params.pattern}`;
      return { path, message: `must be ${expected}`, expected, actual: shown(data) };
    }
    default: {
      if (failure.keyword === "minLength" && data === "") {
        return { path, message: "must not be empty", expected: "a non-empty string", actual: "" };
      }
      const expected = { [failure.keyword]: failure.schema };
      return { path, message: failure.message ?? "is invalid", expected, actual: shown(data) };
    }
  }
}

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** How a value appears in an error: itself if it is small, else its type. */
function shown(value: unknown): unknown {
  if (typeof value === "object") return typeOf(value);
  return typeof value === "string" ? clip(value) : value;
}
