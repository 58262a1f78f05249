import { defineConfig, type Plugin } from "vite";

/** The graph's libraries add style elements as they load, which the CSP refuses. graph.css has the rules that matter. */
const withoutInjectedStyles: Plugin = {
  name: "without-injected-styles",
  transform: {
    filter: { id: /node_modules\/(3d-force-graph|three-render-objects|float-tooltip)\/dist\// },
    handler: (code) => code.replace(/^styleInject\(\w+\);$/gm, ""),
  },
};

export default defineConfig({
  logLevel: "warn",
  plugins: [withoutInjectedStyles],
  build: {
    outDir: "../../../dist/ops/console/public",
    emptyOutDir: true,
    assetsDir: "",
    chunkSizeWarningLimit: 2000,
    license: { fileName: "LICENSES.md" },
  },
});
