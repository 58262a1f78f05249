import { defineConfig } from "vitest/config";
import { SkipReporter } from "./test/support/skip-reporter.js";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    reporters: ["default", new SkipReporter()],
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 30_000,
  },
});
