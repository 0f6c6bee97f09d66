import { ValidationError } from "./errors.js";
import { checkSchema } from "./schema.js";

/** Where in `$defs` each format's rule is, so that no pattern is written twice. */
export const formats = {
  NonEmpty: ["standard", "SkillDescriptor/properties/id"],
  SemVer: ["standard", "SemVer"],
  ProtocolVersion: ["standard", "ProtocolVersion"],
  AbsoluteUrl: ["standard", "AbsoluteUrl"],
  SignedProtocolVersion: ["signed", "ProtocolVersion"],
  UtcTime: ["signed", "UtcTime"],
  FayId: ["signed", "Provider/properties/fay_id"],
  OrganizationId: ["signed", "Caller/properties/organization_id"],
  IfayId: ["signed", "Caller/allOf/0/then/properties/id"],
  CofayId: ["signed", "Caller/allOf/1/then/properties/id"],
  AtLeastOne: ["signed", "TimeoutMs"],
  NonNegative: ["signed", "Retry/properties/backoff_ms"],
} as const;

export type Format = keyof typeof formats;

type Plain<F extends Format> = F extends "AtLeastOne" | "NonNegative" ? number : string;

/** A string or number that is known to meet one of the schema's rules. It comes from `parse` or `branded`. */
export type Branded<F extends Format> = Plain<F> & { readonly "~format": F };

/**
 * Checks a value against a format, and returns it with that format's type.
 *
 * @throws {ValidationError} if the value doesn't fit.
 */
export function branded<F extends Format>(format: F, value: Plain<F>): Branded<F> {
  const [edition, rule] = formats[format];
  const errors = checkSchema(edition, rule, value);
  if (errors.length > 0) throw new ValidationError(errors);
  return value as Branded<F>;
}
