import { parse, type SkillDescriptor } from "../../src/index.js";

export const weather = {
  protocol: { version: "1.0.0" },
  id: "acme/weather",
  name: "Weather forecast",
  version: "1.0.0",
  capability_type: "api",
  description: "Forecasts the weather for a city.",
  provider: { name: "Acme" },
  endpoint: { url: "https://api.acme.example/weather", method: "POST" },
  inputs: [{ name: "city", type: "string", description: "The city's name.", required: true }],
  output: { content_type: "application/json" },
  auth: { type: "none" },
  access: "public",
};

/** A valid descriptor with some fields replaced. */
export function descriptor(fields: Record<string, unknown> = {}): SkillDescriptor {
  return parse({ ...weather, ...fields });
}

/** The text of a descriptor with the given text at /output/schema/x, where any value is allowed. */
export function holding(json: string): string {
  return JSON.stringify({ ...weather, output: { content_type: "", schema: { x: "HERE" } } }).replace(
    '"HERE"',
    () => json,
  );
}
