import { type Body, mainText } from "./main-text.js";

// The process that `readPage` starts. An exception ends it, which is an answer too.

process.on("message", (body: Body) => process.send?.(mainText(body)));
process.on("disconnect", () => process.exit());
