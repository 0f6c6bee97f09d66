// Verifies a descriptor of the signed edition that fits the schema. It does no I/O.
import canonicalize from "canonicalize";

import { decodeObject, isObject } from "../json.js";
import type { JsonObject, JsonValue, SkillDescriptor } from "../protocol.js";
import { webUrl } from "./http.js";

type Signed = SkillDescriptor<"signed">;

export interface KeyDocument {
  fay_id: string;
  origin: string;
  keys: JsonValue[];
}

/** The failures that are signs of forgery. */
export const fatalReasons = [
  "KID_PROVIDER_MISMATCH",
  "FAYID_SUBJECT_MISMATCH",
  "ORIGIN_MISMATCH",
  "KEY_REVOKED",
  "INVALID_JWS_SIGNATURE",
];

/**
 * Returns the checks that failed, in the protocol's order. It goes on after a failure for as long as the later checks
 * have a meaning: the timestamps are not signed, so an altered descriptor could pose as merely expired.
 */
export async function verify(
  descriptor: Signed,
  fetchKeys: () => Promise<KeyDocument | undefined>,
  now: number,
): Promise<string[]> {
  const { proof, ...payload } = descriptor;
  const { provider, endpoint } = descriptor;
  if (!proof) return ["MISSING_PROOF"];
  if (!provider.fay_id) return ["MISSING_PROVIDER_FAY_ID"];
  const owner = `${provider.fay_id}#`;
  if (!proof.kid.startsWith(owner) || proof.kid === owner) return ["KID_PROVIDER_MISMATCH"];

  const failures: string[] = [];
  const [issued, expires] = [Date.parse(proof.issued_at), Date.parse(proof.expires_at)];
  if (!(issued < expires)) failures.push("INVALID_TIMESTAMPS");
  else if (now < issued) failures.push("PROOF_NOT_YET_VALID");
  else if (now >= expires) failures.push("PROOF_EXPIRED");

  const keys = await fetchKeys();
  if (!keys) return [...failures, "MISSING_FAYID_DOCUMENT"];
  if (keys.fay_id !== provider.fay_id) return [...failures, "FAYID_SUBJECT_MISMATCH"];
  const origin = webUrl(keys.origin)?.origin;
  const urls = [provider.url ?? "", endpoint.url, endpoint.status_url, endpoint.result_url];
  if (!origin || urls.some((url) => url !== undefined && webUrl(url)?.origin !== origin)) {
    return [...failures, "ORIGIN_MISMATCH"];
  }

  // If several keys have the kid, a revoked one speaks for all.
  const named = keys.keys.filter(isObject).filter(({ kid }) => kid === proof.kid);
  if (named.some(({ revoked }) => revoked)) return [...failures, "KEY_REVOKED"];
  const key = named.find(({ kty, crv, x }) => kty === "OKP" && crv === "Ed25519" && fromBase64Url(x).length === 32);
  if (!key) return [...failures, "KEY_NOT_FOUND"];
  if (key.expires_at && !(now < Date.parse(key.expires_at as string))) failures.push("KEY_EXPIRED");
  return [...failures, ...(await checkSignature(proof, payload, key))];
}

async function checkSignature(
  proof: NonNullable<Signed["proof"]>,
  payload: object,
  key: JsonObject,
): Promise<string[]> {
  const [, header, signature] = /^([\w-]+)\.\.([\w-]+)$/.exec(proof.jws) ?? [];
  if (!header) return ["MALFORMED_JWS"];
  const { alg, kid, crit } = decodeObject(fromBase64Url(header)) ?? {};
  if (alg !== proof.alg || kid !== proof.kid) return ["INVALID_JWS_HEADER"];
  const utf8 = new TextEncoder();
  const signed = utf8.encode(`${header}.${toBase64Url(utf8.encode(canonicalize(payload)))}`);
  const publicKey = await crypto.subtle.importKey("raw", fromBase64Url(key.x), "Ed25519", false, ["verify"]);
  const valid = !crit && (await crypto.subtle.verify("Ed25519", publicKey, fromBase64Url(signature), signed));
  return valid ? [] : ["INVALID_JWS_SIGNATURE"];
}

/** What is not base64url has no bytes. */
function fromBase64Url(text: unknown): Uint8Array<ArrayBuffer> {
  if (typeof text !== "string" || !/^[\w-]*$/.test(text) || text.length % 4 === 1) return new Uint8Array();
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
}

function toBase64Url(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
