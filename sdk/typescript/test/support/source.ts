import { formats, type Format } from "../../src/branded.js";
import { branded, ValidationError, type JsonValue } from "../../src/index.js";
import type { Subject } from "./properties.js";
import { childRule, ruleAt, type Rule } from "./rules.js";

export const formatRules = new Map(
  Object.entries(formats).map(([format, [edition, place]]) => [format as Format, ruleAt(edition, place)]),
);

export function isBrandable(format: Format, value: JsonValue): boolean {
  try {
    branded(format, value as string | number);
    return true;
  } catch (error) {
    if (error instanceof ValidationError) return false;
    throw error;
  }
}

/** The exported type of a subject. */
export function typeName({ edition, kind }: Subject): string {
  return kind === "InvocationResponse" ? `sdk.${kind}` : `sdk.${kind}<"${edition}">`;
}

/**
 * Writes a document as a programmer would: as a literal, with no cast. A constrained value goes
 * through `branded`, unless that would throw, which leaves only the plain value to try.
 */
export function toSource(subject: Subject, document: JsonValue): string {
  return `{ const document: ${typeName(subject)} = ${literal(ruleAt(subject.edition, subject.kind), document)}; }`;
}

function literal(rule: Rule, value: JsonValue): string {
  if (typeof value === "object" && value !== null) {
    const parts = Object.entries(value).map(([key, child]) => {
      const code = literal(childRule(rule, value, key), child);
      return Array.isArray(value) ? code : `${JSON.stringify(key)}: ${code}`;
    });
    return Array.isArray(value) ? `[${parts.join(", ")}]` : `{ ${parts.join(", ")} }`;
  }
  const [format] =
    [...formatRules].find(
      ([, other]) =>
        other.pattern === rule.pattern && other.minLength === rule.minLength && other.minimum === rule.minimum,
    ) ?? [];
  const plain = JSON.stringify(value);
  return format && isBrandable(format, value) ? `branded("${format}", ${plain})` : plain;
}
