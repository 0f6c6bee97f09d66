import type { DocumentKind, Edition } from "../../src/index.js";

/** How fast-check runs. SEED explores other cases. */
export const runs = { seed: Number(process.env.SEED ?? 20260101), numRuns: 100 };

export interface Subject {
  edition: Edition;
  kind: DocumentKind;
}

/** Every kind of document, in both editions. */
export const subjects: Subject[] = (["standard", "signed"] as const).flatMap((edition) =>
  (["SkillDescriptor", "SkillIndex", "InvocationRequest", "InvocationResponse"] as const).map((kind) => ({
    edition,
    kind,
  })),
);
