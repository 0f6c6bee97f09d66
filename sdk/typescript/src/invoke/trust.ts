import { decodeBytes, isObject } from "../json.js";
import type { SkillDescriptor } from "../protocol.js";
import { causeOf, shownUrl, withheld } from "./errors.js";
import { exchange, isSecure, webUrl } from "./http.js";
import type { Settings } from "./invoke.js";
import { fatalReasons, verify, type KeyDocument } from "./proof.js";

/** The signed edition's rule: an unverified skill is called only if a person confirms it, and never if it seems forged. */
export async function trust(descriptor: SkillDescriptor<"signed">, settings: Settings): Promise<void> {
  const keys = () =>
    fetchKeys(descriptor.provider.url, settings).catch((error: unknown) => {
      settings.signal.throwIfAborted();
      settings.warn(`the provider's keys could not be had: ${causeOf(error)}`);
      return undefined;
    });
  const failures = await verify(descriptor, keys, Date.now());
  const fatal = failures.find((reason) => fatalReasons.includes(reason));
  if (fatal) throw withheld(fatal, `the skill must not be called, because it may be forged (${fatal})`);
  const [reason] = failures;
  if (reason && !(await settings.confirm(reason))) {
    throw withheld(reason, `the skill is not verified, and no person confirmed the call (${reason})`);
  }
}

async function fetchKeys(providerUrl: string | undefined, settings: Settings): Promise<KeyDocument> {
  const site = webUrl(providerUrl);
  if (!site) throw new Error("provider.url is not an absolute http or https URL");
  const url = new URL("/.well-known/fayid", site.origin);
  if (!settings.allowHttp && !isSecure(url)) {
    throw new Error(`${shownUrl(url)} is plain http, so anyone on the way could replace them`);
  }
  const signal = AbortSignal.any([settings.signal, AbortSignal.timeout(10_000)]);
  const request = { method: "GET", url, headers: new Headers(), maxBytes: 256 << 10, signal };
  const { status, body } = await exchange(settings.fetch, request);
  if (status !== 200) throw new Error(`${shownUrl(url)}: HTTP ${status}`);
  // Unknown fields and keys of other kinds are let through, as to refuse the document would hide its revocations.
  const document = decodeBytes(body);
  const { fay_id, origin, keys } = isObject(document) ? document : {};
  if (typeof fay_id !== "string" || typeof origin !== "string" || !Array.isArray(keys)) {
    throw new Error(`${shownUrl(url)}: a key document needs fay_id, origin and keys`);
  }
  return { fay_id, origin, keys };
}
