import { defineConfig } from "vitest/config";
import { SkipReporter } from "./test/support/skip-reporter.js";

export default defineConfig(({ mode }) => ({
  test: {
    // The packaging tests need a registry, so they run only when asked for.
    include: mode === "packaging" ? ["test/packaging/*.test.ts"] : ["test/**/*.test.ts", "!test/packaging/**"],
    setupFiles: ["test/support/text-equality.ts"],
    env: { LC_ALL: "en_US.UTF-8" }, // the command, here or in a child, speaks the system's language
    reporters: ["default", new SkipReporter()],
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 30_000,
  },
}));
