import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  // The page is served under its token.
  base: "./",
  build: {
    outDir: "../../../dist/ops/stage/public",
    emptyOutDir: true,
    assetsDir: "",
    chunkSizeWarningLimit: 2000,
    // OBS embeds a Chromium that can be years old.
    target: "chrome103",
  },
});
