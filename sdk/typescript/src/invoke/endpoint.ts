// What a descriptor's endpoint asks for, within reason.
import { clip } from "../errors.js";
import type { Edition, SkillDescriptor } from "../protocol.js";
import { fieldError, refuseIfAny } from "./errors.js";
import { isHeaderValue, webUrl } from "./http.js";

export type Descriptor = SkillDescriptor<Edition>;

type Endpoint = Descriptor["endpoint"];

export const defaultAttempts = 3;
export const maxBackoffMs = 30_000;

export interface Pace {
  timeoutMs: number;
  attempts: number;
  backoffMs: number;
}

export function paceOf({ timeout_ms, retry }: Endpoint, timeoutMs = 0): Pace {
  const longestTimer = 2 ** 31 - 1;
  const asked = timeoutMs > 0 ? Math.min(timeoutMs, longestTimer) : Math.min(timeout_ms ?? 0, 3_600_000);
  return {
    timeoutMs: asked > 0 ? Math.max(Math.floor(asked), 1) : 300_000,
    attempts: Math.floor(clamp(retry?.max_attempts ?? defaultAttempts, 1, 10)),
    backoffMs: clamp(retry?.backoff_ms ?? 200, 0, maxBackoffMs),
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Refuses, before the call, what would otherwise fail after it has run. */
export function checkEndpoint(endpoint: Endpoint): void {
  const fields = (["url", "status_url", "result_url"] as const)
    .filter((name) => endpoint[name] !== undefined && !webUrl(endpoint[name]))
    .map((name) => fieldError(`/endpoint/${name}`, "an absolute http or https URL", "other text"));
  const type = requestType(endpoint);
  if (!isJsonType(type) || !isHeaderValue(type)) {
    fields.push(fieldError("/endpoint/content_type", "a JSON media type, as requests are sent as JSON", clip(type)));
  }
  refuseIfAny(fields);
}

export function requestType(endpoint: Endpoint): string {
  return endpoint.content_type ?? "application/json";
}

export function isJsonType(type: string): boolean {
  return /^\s*(application\/json|[\w.-]+\/[\w.+-]+\+json)\s*(;|$)/i.test(type);
}

/** Fills in a template that `checkEndpoint` accepted, unless the id would name another resource however it was escaped. */
export function executionUrl(template: string, id: string): URL | undefined {
  if (["", ".", ".."].includes(id) || id.length > 1024) return undefined;
  let left = 8; // keeps the URL's length in proportion
  return webUrl(template.replaceAll("{execution_id}", () => (left-- > 0 ? encodeURIComponent(id) : "")));
}
