import { clip, type FieldError } from "./errors.js";
import type { Edition } from "./protocol.js";
import { checkSchema } from "./schema.js";

/** Checks a decoded index against the schema, and that its ids are distinct, which a schema can't express. */
export function checkIndex(edition: Edition, index: unknown): FieldError[] {
  const entries = field(index, "skills");
  if (!Array.isArray(entries)) return checkSchema(edition, "SkillIndex", index);
  // Entry by entry, because Ajv takes quadratic time to gather the errors of a long list.
  return [
    ...checkSchema(edition, "SkillIndex", { ...(index as object), skills: [] }),
    ...entries.flatMap((entry, i) =>
      checkSchema(edition, "SkillIndexEntry", entry).map((error) => ({ ...error, path: `/skills/${i}${error.path}` })),
    ),
    ...repeatedIds(entries),
  ];
}

function repeatedIds(entries: unknown[]): FieldError[] {
  const firstWith = new Map<string, number>();
  return entries.flatMap((entry, i) => {
    const id = field(entry, "id");
    if (typeof id !== "string") return [];
    const first = firstWith.get(id);
    if (first === undefined) {
      firstWith.set(id, i);
      return [];
    }
    const message = `entries ${first} and ${i} have the same id`;
    return { path: "/skills", message, expected: "distinct ids", actual: clip(id) };
  });
}

function field(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | null)?.[name];
}
