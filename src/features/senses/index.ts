import type { Feature } from "../../hooks/feature.js";
import { eraseSensed } from "./erase.js";
import { senseJob } from "./job.js";
import { awaitMedia, noteAttachments } from "./media-needs.js";

export { MEGABYTE, toMedia, tooLarge } from "./formats.js";
export { captionBytes } from "./interpret.js";
export type { SenseSettings } from "./tables.js";

/** Puts pictures, voice messages and forwards into words. */
export const senses: Feature = {
  tables: {
    attachments: { forget: eraseSensed, restore: "kept" },
    captions: { forget: { with: "attachments" }, restore: "kept" },
  },
  connectorJobs: [{ kind: "sense", atOnce: 4, create: senseJob }],
  on: { heard: noteAttachments },
  holdTurn: awaitMedia,
};
