import { defineConfig, type Plugin } from "vite";

const CUBISM_NOTICE = `# Live2D Cubism Framework

The file live2d-*.js holds the Cubism Web Framework, as part of untitled-pixi-live2d-engine.

Copyright (c) Live2D Inc. All rights reserved. It is not under the MIT licence, but under the Live2D Open Software License:
https://www.live2d.com/eula/live2d-open-software-license-agreement_en.html

A business with a yearly revenue of 10 million yen or more also needs a Cubism SDK Release License. Anyone who releases an
Expandable Application needs Live2D's approval first, and persona-bridge has none to pass on:
https://live2d.com/en/sdk/license/expandable
`;

/** The renderer's package declares only its own licence, so LICENSES.md says nothing of what it embeds. */
const withCubismNotice: Plugin = {
  name: "with-cubism-notice",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: "LICENSE-Live2D.md", source: CUBISM_NOTICE });
  },
};

export default defineConfig({
  logLevel: "warn",
  // The page is served under its token.
  base: "./",
  plugins: [withCubismNotice],
  build: {
    outDir: "../../../dist/ops/stage/public",
    emptyOutDir: true,
    assetsDir: "",
    chunkSizeWarningLimit: 2000,
    license: { fileName: "LICENSES.md" },
    // OBS embeds a Chromium that can be years old.
    target: "chrome103",
  },
});
