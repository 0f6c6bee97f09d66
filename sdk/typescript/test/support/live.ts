// What sdk_test.go starts for this suite. Without it, the tests that need it are skipped, except in CI.
import { randomBytes } from "node:crypto";

import { createClient, type RegistryClient } from "../../src/index.js";

export const registryUrl = process.env.SDK_TEST_REGISTRY_URL ?? "";
export const signedDemoUrl = process.env.SDK_TEST_SIGNED_DEMO_URL ?? "";
export const adminToken = process.env.SDK_TEST_ADMIN_TOKEN ?? "";
export const goValidatorUrl = process.env.SDK_TEST_GO_VALIDATOR_URL ?? "";

export const live = Boolean(registryUrl && signedDemoUrl && adminToken && goValidatorUrl);
if (!live) {
  const advice = "these tests need the servers that `go test ./sdk/typescript` starts";
  if (process.env.CI === "true") throw new Error(advice);
  console.warn(`SKIPPED: ${advice}`);
}

/** The data of a reply that must have succeeded. */
export async function ok<T>(pending: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await pending;
  if (!response.ok) throw new Error(`${response.url}: ${response.status} ${JSON.stringify(error)}`);
  return data as T;
}

export interface Account {
  name: string;
  token: string;
  client: RegistryClient;
}

/** Makes an account with a name of its own, as the test files share one registry. */
export async function newAccount(): Promise<Account> {
  const admin = createClient(registryUrl, { token: adminToken });
  const name = `team-${randomBytes(4).toString("hex")}`;
  await ok(admin.POST("/accounts", { body: { name } }));
  const { token = "" } = await ok(
    admin.POST("/accounts/{name}/tokens", {
      params: { path: { name } },
      body: { name: "test", scopes: ["read", "publish", "manage"] },
    }),
  );
  return { name, token, client: createClient(registryUrl, { token }) };
}
