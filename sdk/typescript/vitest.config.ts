import { defineConfig } from "vitest/config";

// The limits only catch a hang: tests run the compiler and npm, often on a busy machine.
export default defineConfig({ test: { testTimeout: 300_000, hookTimeout: 300_000 } });
