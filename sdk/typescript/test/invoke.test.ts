import { readFileSync } from "node:fs";

import { describe, expect, test } from "vitest";

import {
  createClient,
  InvocationError,
  invoke,
  parse,
  validate,
  type FieldError,
  type SkillDescriptor,
} from "../src/index.js";
import { verify, type KeyDocument } from "../src/invoke/proof.js";
import { adminToken, live, ok, signedDemoUrl } from "./support/live.js";
import { shared, stage, type Case } from "./support/stage.js";

function camelCase(options: object = {}): object {
  const rename = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [rename(name), value]));
}

async function run(template: Case) {
  const { c, descriptor, requests, fetch } = await stage(template);
  const { credentials, confirm, ...call } = c.call ?? {};
  const warnings: string[] = [];
  const pending = invoke(descriptor, {
    ...camelCase(call),
    credentials: camelCase(credentials),
    confirm: confirm === undefined ? undefined : () => confirm,
    warn: (message) => warnings.push(message),
    fetch,
  });
  if (c.error) {
    const error = (await pending.catch((cause: unknown) => cause)) as InvocationError;
    expect(error).toBeInstanceOf(InvocationError);
    const { fields, code = fields && "VALIDATION_ERROR", execution_id, ...details } = c.error;
    if (code) expect(error.code, error.message).toBe(code);
    if (fields) expect((error.details as FieldError[]).map(({ path }) => path)).toEqual(fields);
    if (execution_id) expect(error.response).toMatchObject({ execution_id });
    if (Object.keys(details).length > 0) expect(error.details, error.message).toMatchObject(details);
    expect(error.message + JSON.stringify(error)).not.toContain("hush");
  } else {
    const { status, output } = await pending;
    const want = "output" in c ? c.output : 42;
    expect([status, output]).toEqual(["completed", c.no_output ? undefined : want]);
  }
  expect(warnings).toEqual((c.warnings ?? []).map((part) => expect.stringContaining(part) as unknown));

  if (c.requests) expect(requests.map(({ method, uri }) => `${method} ${uri}`)).toEqual(c.requests);
  const secrets = requests.map(({ headers }) =>
    Object.entries(headers)
      .map((header) => header.join(": "))
      .filter((line) => line.includes("hush"))
      .join("\n"),
  );
  if (c.secrets) expect(secrets).toEqual(c.secrets);
  const sent = requests.find(({ uri }) => uri === "/call");
  const isSigned = validate(descriptor, { edition: "signed" }).length === 0;
  if (sent) expect(sent.headers["ssp-supported-versions"]).toBe(isSigned ? "ssp/1.0" : undefined);
  for (const [pointer, value] of Object.entries(c.sent ?? {})) {
    expect(JSON.parse(sent?.body ?? "")).toHaveProperty(pointer.split("/").slice(1), value);
  }
}

describe("the cases that the Go client runs too", () => {
  test.each(Object.entries(shared.cases))("%s", (_name, c) => run(c));

  describe.each(shared.inputs)("input %#", ({ type, schema, pass, fail = [], at = "", unchecked }) => {
    const descriptor = { inputs: [{ name: "x", type, description: "", required: false, schema }] };
    const warnings = unchecked ? ["was not checked"] : [];
    test.for(pass.map((x) => ({ x })))("takes %j", (inputs) =>
      run({ descriptor, call: { inputs }, sent: { "/inputs": inputs }, warnings }),
    );
    test.for(fail.map((x) => ({ x })))("refuses %j", (inputs) =>
      run({ descriptor, call: { inputs }, requests: [], error: { fields: [`/inputs/x${at}`] } }),
    );
  });
});

test("a descriptor may be text, and the global fetch is the default", async () => {
  const { descriptor } = await stage({});
  expect(await invoke(JSON.stringify(descriptor))).toMatchObject({ output: 42 });
});

test("a signal stops the waiting, with its own reason", async () => {
  const { descriptor, fetch } = await stage({ replies: [{ state: { status: "running" } }, { act: "stall" }] });
  const [stop, reason] = [new AbortController(), new Error("enough")];
  const stopAtPoll = (url: URL, init: RequestInit) => {
    const pending = fetch(url, init);
    if (init.method === "GET") stop.abort(reason);
    return pending;
  };
  await expect(invoke(descriptor, { signal: stop.signal, fetch: stopAtPoll })).rejects.toBe(reason);
});

test("a call is repeated until there is a connection, and only if the failure says there was none", async () => {
  const { descriptor, fetch } = await stage({});
  let refusals = 2;
  const late = (url: URL, init: RequestInit) => fetch(refusals-- > 0 ? new URL("http://127.0.0.1:0") : url, init);
  expect(await invoke(descriptor, { fetch: late })).toMatchObject({ output: 42 });

  let tries = 0;
  const vague = () => Promise.reject(new TypeError(`Failed to fetch (${++tries})`));
  await expect(invoke(descriptor, { fetch: vague })).rejects.toMatchObject({ details: { may_have_run: true } });
  expect(tries).toBe(1);
});

test("inputs that JSON can't hold are refused, and undefined ones are left out", async () => {
  const inputs = [{ name: "x", type: "number", description: "", required: false }];
  const { descriptor, requests } = await stage({ descriptor: { inputs } });
  await expect(invoke(descriptor, { inputs: { x: NaN } })).rejects.toMatchObject({ details: [{ path: "/inputs/x" }] });
  await invoke(descriptor, { inputs: { x: undefined } });
  expect(requests.map(({ body }) => (JSON.parse(body) as { inputs: unknown }).inputs)).toEqual([{}]);
});

test("a reply that is large apart from its output is refused", () => {
  const state = { status: "failed", error: { code: "X", message: "m".repeat(1 << 20) } };
  return run({ replies: [{ state }], error: { reason: "invalid_reply" } });
});

test("a token is asked for with the client's credentials", async () => {
  const { c, descriptor, requests } = await stage(shared.cases["a token is used until it expires"] ?? {});
  await invoke(descriptor, { credentials: camelCase(c.call?.credentials) });
  expect(requests[0]).toMatchObject({
    headers: { authorization: `Basic ${btoa("me:hush")}` },
    body: "grant_type=client_credentials&scope=read+write",
  });
});

test.runIf(live)("every skill of the demo, which Go signs and serves, is verified and called", async () => {
  const registry = createClient(signedDemoUrl, { token: adminToken });
  const credentials = {
    apiKey: "demo-key",
    clientId: "demo",
    clientSecret: "demo-secret",
    headers: { "X-Demo-Key": "demo-key" },
  };
  const outputs: Record<string, unknown> = {};
  for (const { id } of (await ok(registry.GET("/skills"))).skills) {
    const skill = parse(await ok(registry.GET("/skills/{id}", { params: { path: { id } } })), { edition: "signed" });
    const examples = skill.inputs.map(
      ({ name, schema }) => [name, (schema?.examples as unknown[] | undefined)?.[0]] as const,
    );
    const warn = (message: string) => expect.unreachable(message);
    outputs[id] = (await invoke(skill, { inputs: Object.fromEntries(examples), credentials, warn })).output;
  }
  expect(outputs).toMatchObject({
    "demo/currency-convert": { amount: 51.13 },
    "demo/meeting-transcribe": { words: { Host: 3, Guest: 1 } },
    "demo/pdf-extract": { text: "Hello" },
  });
});

const vectors = process.env.SSP_CONFORMANCE;

test.runIf(vectors)("proofs are judged as the protocol's published vectors say", async () => {
  const file = JSON.parse(readFileSync(vectors ?? "", "utf8")) as {
    evaluation_time: string;
    key_document: KeyDocument;
    cases: {
      kind: string;
      document: SkillDescriptor<"signed">;
      expected: { verified?: boolean; failure_reason?: string };
    }[];
  };
  const cases = file.cases.filter(({ kind, expected }) => kind === "descriptor" && "verified" in expected);
  expect(cases).not.toEqual([]);
  for (const { document, expected } of cases) {
    const [reason] = await verify(document, () => Promise.resolve(file.key_document), Date.parse(file.evaluation_time));
    expect(reason).toBe(expected.failure_reason);
  }
});
