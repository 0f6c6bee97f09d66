import { beforeAll, describe, expect, test } from "vitest";

import signedSchema from "../src/generated/signed.schema.json" with { type: "json" };
import { createClient, parse, validate } from "../src/index.js";
import { descriptor, weather } from "./support/descriptor.js";
import { goValidatorUrl, live, newAccount, ok, registryUrl, type Account } from "./support/live.js";

test("a request keeps the URL's path, and carries the token and the headers", async () => {
  const requests: Request[] = [];
  const fetch = (request: Request) => {
    requests.push(request);
    return Promise.resolve(Response.json({}));
  };
  const url = new URL("https://skills.example/registry/");
  await createClient(url, { token: "secret", headers: { "Registry-Account": "acme" }, fetch }).GET("/skills/{id}", {
    params: { path: { id: "@acme/weather" }, query: { version: "^1.2" } },
  });
  await createClient(url, { fetch }).GET("/skills", { params: { query: { tag: ["a", "b"] } } });

  expect(requests.map((request) => [request.url, Object.fromEntries(request.headers)])).toEqual([
    [
      "https://skills.example/registry/skills/%40acme%2Fweather?version=%5E1.2",
      { authorization: "Bearer secret", "registry-account": "acme" },
    ],
    ["https://skills.example/registry/skills?tag=a&tag=b", {}],
  ]);
});

describe.runIf(live)("against a registry", () => {
  const anonymous = createClient(registryUrl);
  let owner: Account;
  beforeAll(async () => {
    owner = await newAccount();
  });

  test("a published skill is found, read back and listed in a valid index", async () => {
    const body = descriptor({ id: `${owner.name}/tides`, description: "Predicts the tides of a harbour." });
    const published = await owner.client.POST("/skills", { body });
    expect(published.response.status).toBe(201);
    expect(published.data).toMatchObject({ id: body.id, latest: true, warnings: [] });

    const query = { q: "when is high tide", account: [owner.name] };
    const found = await ok(anonymous.GET("/skills", { params: { query } }));
    expect(found.skills.map((skill) => skill.id)).toEqual([body.id]);
    expect(parse(await ok(anonymous.GET("/skills/{id}", { params: { path: { id: body.id } } })))).toEqual(body);

    const index = parse(await ok(anonymous.GET("/.well-known/skill-sharing")), { kind: "SkillIndex" });
    expect(index.skills.map((skill) => skill.id)).toContain(body.id);
  });

  test("a batch is sent as its lines, and a yank moves a range", async () => {
    const id = `${owner.name}/batch`;
    const body = ["1.0.0", "1.1.0", "one"].map((version) => JSON.stringify({ ...weather, id, version })).join("\n");
    const batch = await ok(owner.client.POST("/skills/-/batch", { body }));
    expect(batch.results.map((result) => result.status)).toEqual([201, 201, 400]);

    const path = { id, version: "1.1.0" };
    await ok(owner.client.PATCH("/skills/{id}/-/versions/{version}", { params: { path }, body: { status: "yanked" } }));
    const inRange = await ok(anonymous.GET("/skills/{id}", { params: { path: { id }, query: { version: "^1" } } }));
    expect(inRange.version).toBe("1.0.0");
  });

  test("text is published and read with its numbers as they were spelt", async () => {
    const id = `${owner.name}/exact`;
    const text = JSON.stringify({ ...weather, id }).replace('"POST"', '"POST","timeout_ms":9007199254740993');
    await ok(owner.client.POST("/skills", { body: parse(text), bodySerializer: () => text }));
    expect(await ok(anonymous.GET("/skills/{id}", { params: { path: { id } }, parseAs: "text" }))).toBe(text);
  });

  test("a private skill needs the token", async () => {
    const body = descriptor({ id: `${owner.name}/payroll`, access: "private" });
    await ok(owner.client.POST("/skills", { body }));
    const params = { path: { id: body.id } };
    expect(await ok(owner.client.GET("/skills/{id}", { params }))).toEqual(body);
    expect((await anonymous.GET("/skills/{id}", { params })).error?.error.code).toBe("SKILL_NOT_FOUND");
  });

  test("a refusal lists the fields that validate lists", async () => {
    const body = { ...weather, id: `${owner.name}/broken`, provider: {}, inputs: 3 };
    const { error } = await owner.client.POST("/skills", { body });
    expect(validate(body)).toHaveLength(2);
    expect(error?.error).toMatchObject({ code: "VALIDATION_ERROR", details: validate(body) });
  });

  test("the signed edition's schema is the one that Go derives", async () => {
    expect(await (await fetch(`${goValidatorUrl}/signed.schema.json`)).json()).toEqual(signedSchema);
  });
});
