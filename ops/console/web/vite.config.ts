import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: { outDir: "../../../dist/ops/console/public", emptyOutDir: true, assetsDir: "", chunkSizeWarningLimit: 2000 },
});
