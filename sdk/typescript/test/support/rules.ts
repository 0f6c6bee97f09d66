// Reads the schema for the generators, which must owe nothing to the types or to Ajv.
import signed from "../../src/generated/signed.schema.json" with { type: "json" };
import standard from "../../src/generated/standard.schema.json" with { type: "json" };
import type { Edition, JsonValue } from "../../src/index.js";

export type JsonObject = Record<string, JsonValue>;

export interface Rule {
  $ref?: string;
  type?: string;
  enum?: string[];
  const?: string;
  pattern?: string;
  minLength?: number;
  minimum?: number;
  items?: Rule;
  required?: string[];
  properties?: Record<string, Rule>;
  additionalProperties?: false | Rule;
  allOf?: { if: Rule; then: Rule }[];
}

const keywords = new Set(
  "title description type enum const pattern minLength minimum items required properties additionalProperties allOf".split(
    " ",
  ),
);

/** The rule at a place in an edition's `$defs`, with its references followed all the way down. */
export function ruleAt(edition: Edition, place: string): Rule {
  const expand = (rule: Rule): Rule => {
    if (rule.$ref) return ruleAt(edition, rule.$ref.replace("#/$defs/", ""));
    const unknown = Object.keys(rule).find((keyword) => !keywords.has(keyword));
    if (unknown) throw new Error(`the generators don't know the keyword ${unknown}`);
    const properties = Object.entries(rule.properties ?? {}).map(([name, field]) => [name, expand(field)] as const);
    return {
      ...rule,
      ...(rule.items && { items: expand(rule.items) }),
      ...(rule.properties && { properties: Object.fromEntries(properties) }),
    };
  };
  const defs: unknown = { standard, signed }[edition].$defs;
  return expand(place.split("/").reduce((at, key) => (at as Record<string, unknown>)[key], defs) as Rule);
}

/** An object's rule with its conditions applied. Each of them tests the field `type`. */
export function forType(rule: Rule, type: JsonValue | undefined): Rule {
  const then = rule.allOf?.find((condition) => condition.if.properties?.type?.const === type)?.then;
  if (!then) return rule;
  const properties = Object.entries(rule.properties ?? {}).map(
    ([name, field]) => [name, { ...field, ...then.properties?.[name] }] as const,
  );
  return {
    ...rule,
    required: [...(rule.required ?? []), ...(then.required ?? [])],
    properties: Object.fromEntries(properties),
  };
}

/** The rule of one of a value's fields or items. The empty rule allows anything. */
export function childRule(rule: Rule, value: JsonObject | JsonValue[], key: string): Rule {
  if (Array.isArray(value)) return rule.items ?? {};
  const { properties = {}, additionalProperties } = forType(rule, value.type);
  return (Object.hasOwn(properties, key) ? properties[key] : additionalProperties) || {};
}

export function isObject(value: JsonValue): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
