/** What is wrong with one field, in the form that the registry uses. */
export interface FieldError {
  /** The JSON Pointer of the field itself, also when it is missing or unknown. */
  path: string;
  message: string;
  expected: unknown;
  actual: unknown;
  /** From 1. Set when text could not be read as JSON. */
  line?: number;
  /** From 1, in characters. */
  column?: number;
}

/** The protocol's `VALIDATION_ERROR`. */
export class ValidationError extends Error {
  override readonly name = "ValidationError";
  readonly code = "VALIDATION_ERROR";

  /** @param details Every offending field. */
  constructor(readonly details: FieldError[]) {
    super(summarize(details));
  }
}

export function summarize(details: FieldError[]): string {
  const named = 3;
  const parts = details.slice(0, named).map(({ path, message, line, column }) => {
    const position = line && column ? ` (line ${line}, column ${column})` : "";
    return (path && `${path}: `) + message + position;
  });
  if (details.length > named) parts.push(`and ${details.length - named} more`);
  return parts.join("; ");
}

/** Writes keys and indexes as a JSON Pointer. */
export function pointer(segments: readonly (string | number)[]): string {
  return segments.map((segment) => "/" + String(segment).replaceAll("~", "~0").replaceAll("/", "~1")).join("");
}

/** Shortens text for an error, to the same 120 bytes as the registry. */
export function clip(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(120));
  return read < text.length ? text.slice(0, read) + "…" : text;
}
