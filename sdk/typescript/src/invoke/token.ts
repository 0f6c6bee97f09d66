// OAuth 2.0's client credentials grant (RFC 6749, section 4.4).
import { clip } from "../errors.js";
import { decodeObject } from "../json.js";
import type { Grant } from "./credentials.js";
import { exchange, type Fetch } from "./http.js";

export interface Token {
  value: string;
  /** When to fetch another, as `Date.now` counts. */
  staleAt: number;
}

/** Leaves out the token endpoint's body, which may repeat the secret. */
export class TokenRefusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
  ) {
    super(clip(code) || `HTTP ${status}`);
  }
}

/** Servers differ in where they want the secret, so it goes in the header first, and then in the body. */
export async function fetchToken(fetch: Fetch, grant: Grant, signal: AbortSignal): Promise<Token> {
  const ask = async (inHeader: boolean): Promise<Token> => {
    const headers = new Headers({ "Content-Type": "application/x-www-form-urlencoded" });
    const form = new URLSearchParams({ grant_type: "client_credentials" });
    if (grant.scopes.length > 0) form.set("scope", grant.scopes.join(" "));
    if (inHeader) {
      const pair = [grant.clientId, grant.clientSecret].map(encodeURIComponent).join(":");
      headers.set("Authorization", `Basic ${btoa(pair)}`);
    } else {
      form.set("client_id", grant.clientId);
      form.set("client_secret", grant.clientSecret);
    }
    const request = { method: "POST", url: grant.url, headers, body: form.toString(), maxBytes: 1 << 20, signal };
    const { status, body } = await exchange(fetch, request);
    const { access_token: value, expires_in: seconds, error } = decodeObject(body) ?? {};
    if (status >= 300 || error) throw new TokenRefusal(status, typeof error === "string" ? error : "");
    if (typeof value !== "string" || value === "") throw new Error("the reply has no access_token");
    const earlySeconds = 10;
    return { value, staleAt: Number(seconds) ? Date.now() + (Number(seconds) - earlySeconds) * 1000 : Infinity };
  };
  return ask(true).catch(() => ask(false));
}
