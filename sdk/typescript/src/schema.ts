import { Ajv2020, type DefinedError } from "ajv/dist/2020.js";

import type { FieldError } from "./errors.js";
import { explain } from "./explain.js";
import signed from "./generated/signed.schema.json" with { type: "json" };
import standard from "./generated/standard.schema.json" with { type: "json" };
import type { Edition } from "./protocol.js";

const schemas = { standard, signed };

// Made on first use, so that a program that only uses the client compiles nothing.
let ajv: Ajv2020 | undefined;

/** Checks a decoded value against a rule, given by its place in the edition's `$defs`. */
export function checkSchema(edition: Edition, rule: string, value: unknown): FieldError[] {
  ajv ??= new Ajv2020({ schemas, allErrors: true, verbose: true, strictTypes: false });
  const check = ajv.getSchema(`${edition}#/$defs/${rule}`);
  if (!check) throw new TypeError(`the protocol has no ${rule} in an edition named ${edition}`);
  return check(value) ? [] : explain(check.errors as DefinedError[], schemas[edition].$defs);
}
